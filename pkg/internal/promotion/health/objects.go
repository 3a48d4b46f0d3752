package health

import (
	"encoding/json"
	"slices"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/record"
)

// object has the fields of a Job or a Flux object that this package reads.
type object struct {
	Metadata struct {
		Name, Namespace     string
		Generation          int64
		Labels, Annotations map[string]string
		ManagedFields       []struct {
			Subresource string
			Time        time.Time
		}
	}
	Spec struct {
		Suspend   bool
		SourceRef struct{ Kind, Name, Namespace string }
	}
	Status struct {
		ObservedGeneration                         int64
		LastAppliedRevision, LastAttemptedRevision string
		Conditions                                 []condition
		Artifact                                   struct{ Revision string }
		History                                    []reconciliation
	}
}

type condition struct {
	Type, Status, Reason, Message string
	ObservedGeneration            int64
}

// reconciliation is an entry of a Kustomization's history, in which the latest comes first.
type reconciliation struct {
	LastReconciled         time.Time
	LastReconciledDuration string
	LastReconciledStatus   string
	Metadata               map[string]string
}

// Reasons that Flux gives in a Ready condition.
const (
	healthCheckFailed = "HealthCheckFailed"
	progressing       = "Progressing"
)

// Key is an object's namespace and name.
type Key struct{ Namespace, Name string }

func (o *object) key() Key { return Key{o.Metadata.Namespace, o.Metadata.Name} }

func decodeByKey(items []json.RawMessage) (map[Key]*object, error) {
	objects := map[Key]*object{}
	for _, item := range items {
		o := &object{}
		if err := json.Unmarshal(item, o); err != nil {
			return nil, err
		}
		objects[o.key()] = o
	}
	return objects, nil
}

func (o *object) condition(name string) condition {
	if i := slices.IndexFunc(o.Status.Conditions, func(c condition) bool { return c.Type == name }); i >= 0 {
		return o.Status.Conditions[i]
	}
	return condition{}
}

// ready returns the Ready condition, or an empty one if it is about an earlier spec. The
// condition's generation is preferred, since that of the status stays behind after a failure.
func (o *object) ready() condition {
	c := o.condition("Ready")
	if c.ObservedGeneration == o.Metadata.Generation || c.ObservedGeneration == 0 && o.Status.ObservedGeneration == o.Metadata.Generation {
		return c
	}
	return condition{}
}

// specChangedAt returns when anything but the status was last written.
func (o *object) specChangedAt() time.Time {
	var latest time.Time
	for _, entry := range o.Metadata.ManagedFields {
		if entry.Subresource == "" && entry.Time.After(latest) {
			latest = entry.Time
		}
	}
	return latest
}

// record reads the place and versions from a Kustomization. It reports false if Keelson did not make the object.
func (o *object) record() (record.Record, bool) {
	toNode := func(m map[string]string) *yaml.Node {
		n := node.Map()
		for k, v := range m {
			node.Set(n, node.String(v), k)
		}
		return n
	}
	return record.Read(node.Map("metadata", node.Map("labels", toNode(o.Metadata.Labels), "annotations", toNode(o.Metadata.Annotations))))
}
