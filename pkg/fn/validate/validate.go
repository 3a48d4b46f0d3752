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
	accounts := map[string]*api.Settings{}
	findings := &log{&u.Findings, len(u.Findings), map[mistake]sighting{}}
	scalers := autoscalers(u.Objects)
	known := newSchemas(u)
	for _, o := range u.Objects {
		if !applied(o) {
			continue
		}
		if u.Config == nil { // a host's own objects come as they were written
			root, err := node.Expand(o.Node)
			if err != nil {
				u.Errorf(o.Origin, "%v", err)
				continue
			}
			o = o.With(node.Canonical(root))
		}
		if accounts[o.Place.Account] == nil {
			settings := u.Shared.Platform.Account(o.Place.Account).Settings
			accounts[o.Place.Account] = &settings
		}
		c := &check{unit: u, object: o, id: kube.Identify(o.Node), settings: accounts[o.Place.Account], log: findings}
		if c.removed() {
			continue
		}
		c.schema(known)
		c.malformed = len(c.refused) > 0
		c.rules()
		c.replicas(scalers)
	}
	return nil
}

// applied reports whether a cluster gets the object, now or once it has stopped waiting.
func applied(o *krm.Object) bool {
	if o.Request != nil || o.Withheld == krm.Retired {
		return false
	}
	switch id := kube.Identify(o.Node); {
	case id.Kind == "", id.Group == "kpt.dev", id.Group == "kustomize.config.k8s.io", id.Group == "keelson.dev", kube.FunctionFor(o.Node) != "":
		return false
	case o.Withheld != "" && (id.Is("", "Secret") && node.Get(o.Node, "sops") != nil || id.Is("external-secrets.io", "ExternalSecret")):
		return false // the empty stand-in of a credential
	}
	local := kube.Annotation(o.Node, api.AnnotationLocalConfig)
	return local == "" || local == "false"
}
