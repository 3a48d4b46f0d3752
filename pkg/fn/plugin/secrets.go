package plugin

import (
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
	"github.com/keelson-fn/keelson/pkg/internal/secret"
)

// sealedSecrets completes each Secret that holds a private key with the data that keelson plugin init has sealed.
func sealedSecrets(i *plugin.Instance, secrets []*plugin.KeySecret, withheld bool) []api.Manifest {
	var manifests []api.Manifest
	shared, place := i.Unit.Shared, i.Place
	for _, s := range secrets {
		name := kube.Identify(s.Node).Name
		switch sources := secret.ClosestSources(shared, s.Credential, place); {
		case withheld: // the guards need only the Secret's name
			manifests = append(manifests, s.Manifest)
		case len(sources) > 0 && sources[0].Sealed != nil:
			if secret.LocksOut(sources[0].Sealed, shared.Platform, place.Account) {
				i.Findings.Warnf(s.Origin, "the Secret %s is sealed to none of the recipients of %s, so Flux may fail to decrypt it there; run keelson plugin init --renew", name, place.Account)
			}
			withData := node.Merge(s.Node, sources[0].Object(node.Get(s.Node, "metadata"), ""))
			manifests = append(manifests, api.Manifest{Origin: s.Origin, Node: withData})
		case slices.ContainsFunc(shared.Credentials, func(c *api.SealedCredential) bool { return s.IsVariant(c.Name) }):
			i.Findings.Errorf(s.Origin, "in %s (%s), the data or the certificate of the Secret %s has changed since it was sealed; run keelson plugin init --renew", place.Environment, place.Account, name)
		default:
			i.Findings.Errorf(s.Origin, "the Secret %s holds a private key, and is not sealed yet; run keelson plugin init", name)
		}
	}
	return manifests
}
