package explain

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Object says what made an object of some rendered units.
func Object(units []*krm.Unit, want kube.ID, q Question) (string, error) {
	matching, err := find(units, want, q)
	var parts []string
	for _, f := range matching {
		t := &tracer{found: f, display: q.Display, environment: f.unit.Config.Environment(f.Place.Environment)}
		t.trace()
		parts = append(parts, t.String())
	}
	return strings.Join(parts, "\n"), err
}

type tracer struct {
	page
	found
	display     func(string) string
	environment *api.Environment
}

func (t *tracer) position(at api.Origin) string {
	at.File = t.display(at.File)
	return at.Position()
}

var withheld = map[krm.Withheld]string{
	krm.Waiting: "it waits for the first version of an artifact",
	krm.Retired: "it is retired",
	krm.NotDue:  "it is not due to run",
}

func (t *tracer) trace() {
	t.linef(0, "%s in %s/%s, account %s", spell(t.id), t.Place.Config, t.Place.Environment, t.Place.Account)
	if t.Withheld != "" {
		t.linef(1, "left out of the output: %s", cmp.Or(withheld[t.Withheld], string(t.Withheld)))
	} else {
		t.linef(1, "written to %s", t.Path)
	}
	jobs := t.environment.Jobs()
	job := slices.IndexFunc(jobs, func(j *api.Job) bool {
		return j.Origin.File == t.Origin.File && strings.HasPrefix(t.Origin.Field+".", j.Origin.Field+".")
	})
	switch r := t.Resource; {
	case r != nil:
		t.resource(r)
	case t.Path == layout.ClusterFile(t.Place):
		t.linef(1, "made by emit for the environment at %s", t.position(t.environment.Origin))
		t.artifacts(t.environment.Required)
	case job >= 0:
		t.linef(1, "made by verify from the %s entry at %s", jobs[job].Type, t.position(jobs[job].Origin))
		t.artifacts(t.environment.Required) // a Job is named after all that it tests
	default:
		t.linef(1, "made by overlay for the environment at %s", t.position(t.Origin))
	}
	for _, p := range t.Patches {
		t.linef(1, "patched by %s, which changed %s", t.position(p.Origin), cmp.Or(strings.Join(p.Changed, ", "), "nothing"))
	}
}

func (t *tracer) resource(r *api.Resource) {
	sources, functions := t.sources(), []string{r.Owner()}
	for _, n := range sources {
		if next := kube.FunctionFor(n); next != "" && !slices.Contains(functions, next) {
			functions = append(functions, next)
		}
	}
	t.linef(1, "made by %s from the %s entry at %s", strings.Join(functions, ", then "), r.Kind, t.position(r.Origin))
	if t.Origin.Position() != r.Origin.Position() {
		t.linef(1, "its source is %s", t.position(t.Origin))
	}
	t.artifacts(t.used(sources))
	hidden := t.secrets()
	t.values(sources, hidden)
	t.variables(hidden)
	t.pluginValues(hidden)
}

// sources returns what people wrote for an object, with its templates.
func (f found) sources() []*yaml.Node {
	r := f.Resource
	if r.Kind != api.ResourcePackage {
		spec := r.Origin.At("spec")
		return []*yaml.Node{r.Spec.Template, spec.At("name").Written(), spec.At("namespace").Written(), r.Spec.Config, r.Spec.Identity, r.Spec.Values, r.Spec.NodePools}
	}
	var inFile, fitting []*yaml.Node
	for _, m := range r.Manifests {
		if m.Origin.File != f.Origin.File {
			continue
		}
		inFile = append(inFile, m.Node)
		switch id := kube.Identify(m.Node); {
		case m.Origin.Line > 0 && m.Origin.Line <= f.Origin.Line:
			fitting = []*yaml.Node{m.Node}
		case m.Origin.Line == 0 && id.Kind == f.id.Kind && (id.Name == f.id.Name || strings.Contains(id.Name, "{{")):
			fitting = append(fitting, m.Node) // a snapshot has no lines
		}
	}
	if fitting == nil {
		fitting = inFile
	}
	return append(fitting, r.Origin.At("spec", "variables").Written())
}

// used returns the artifacts of the resource, less those that only other documents of its package name.
func (t *tracer) used(sources []*yaml.Node) []*api.Artifact {
	named, all := uses(t.Resource, sources, "Artifacts")
	for _, n := range sources {
		node.Walk(n, func(key string, value *yaml.Node) {
			if key == "image" {
				named = append(named, node.Text(value))
			}
		})
	}
	return slices.DeleteFunc(slices.Clone(t.Resource.Needs), func(a *api.Artifact) bool {
		return t.Resource.Kind == api.ResourcePackage && a.Type != api.ConfigArtifact && !all && !slices.Contains(named, a.Reference)
	})
}

func (t *tracer) artifacts(list []*api.Artifact) {
	for _, a := range list {
		switch release := t.unit.Lock.Current(t.environment.Name, a.Reference); {
		case release == nil:
			t.linef(1, "artifact %s has no version here yet", a.Reference)
		case a.Type != api.ConfigArtifact:
			t.linef(1, "artifact %s is %s, from %s", a.Reference, release.Version, urls.RedactText(release.Repository))
		case t.oldSnapshot() != nil:
			t.linef(1, "shared resources and values are those of snapshot %s in the lock; the files have changed since", release.Version.Tag)
		default:
			t.linef(1, "shared resources and values are those of snapshot %s, which is what the files say now", release.Version.Tag)
		}
	}
}

// oldSnapshot returns the snapshot that the environment runs, if the files differ from it.
func (t *tracer) oldSnapshot() *api.Release {
	release := t.unit.Lock.Current(t.environment.Name, api.ConfigArtifact)
	if latest, err := t.unit.Config.Snapshot(); release == nil || err != nil || latest == nil || latest.Version == release.Version {
		return nil
	}
	return release
}
