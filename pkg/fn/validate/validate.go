// Package validate finds, offline, what a cluster would refuse. It changes nothing.
package validate

import (
	"context"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Run checks the objects that are to be written.
func Run(_ context.Context, u *krm.Unit) error {
	settingsByAccount := map[string]*api.Settings{}
	log := newFindingLog(&u.Findings)
	autoscalers := findAutoscalers(u.Objects)
	schemas := newUnitSchemas(u)
	for _, o := range u.Objects {
		if !reachesCluster(o) {
			continue
		}
		if u.Config == nil { // Standalone objects arrive as they were written, and the checks need canonical nodes.
			root, err := node.Expand(o.Node)
			if err != nil {
				u.Errorf(o.Origin, "%v", err)
				continue
			}
			o = o.With(node.Canonical(root))
		}
		if settingsByAccount[o.Place.Account] == nil {
			settings := u.Shared.Platform.Account(o.Place.Account).Settings
			settingsByAccount[o.Place.Account] = &settings
		}
		c := &checker{unit: u, object: o, id: kube.Identify(o.Node), settings: settingsByAccount[o.Place.Account], log: log}
		if removed := c.checkRemovedAPI(); removed {
			continue
		}
		c.checkSchema(schemas)
		c.malformed = len(c.errorPaths) > 0
		c.checkRules()
		c.checkAutoscaledReplicas(autoscalers)
	}
	return nil
}

// reachesCluster reports whether Flux applies the object, at once or when it is no longer withheld.
func reachesCluster(o *krm.Object) bool {
	if o.Request != nil || o.Withheld == krm.Retired {
		return false
	}
	switch id := kube.Identify(o.Node); {
	case id.Kind == "", id.Group == "kpt.dev", id.Group == "kustomize.config.k8s.io", id.Group == "keelson.dev", kube.FunctionFor(o.Node) != "":
		return false
	case o.Withheld != "" && (id.Is("", "Secret") && node.Get(o.Node, "sops") != nil || id.Is("external-secrets.io", "ExternalSecret")):
		return false // This is the empty stand-in for a credential.
	}
	local := kube.Annotation(o.Node, api.AnnotationLocalConfig)
	return local == "" || local == "false"
}
