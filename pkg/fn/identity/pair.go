package identity

import (
	"path"
	"slices"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// pairingKey is what an Identity and an IdentityConfig must have in common to be a pair.
type pairingKey struct {
	place                 krm.Place
	withheld              krm.Withheld
	path, namespace, name string
}

// pairingKeys returns an object's keys, from the strictest to the loosest.
func pairingKeys(o *krm.Object) []pairingKey {
	id, file := kube.Identify(o.Node), o.Origin.File
	keys := []pairingKey{
		{path: path.Dir(file), namespace: id.Namespace, name: id.Name},
		{path: path.Dir(file), name: id.Name},
		{path: file},
		{path: path.Dir(file)},
		{name: id.Name},
		{},
	}
	for i := range keys {
		keys[i].place = o.Place
		keys[i].withheld = o.Withheld
	}
	return keys
}

// pairIdentities returns the IdentityConfig of each Identity, and reports the objects
// that are left over. Two objects pair up at the strictest key that they alone share.
func pairIdentities(u *krm.Unit) map[*krm.Object]*krm.Object {
	var unpaired []*krm.Object
	for _, o := range u.Objects {
		if kube.FunctionFor(o.Node) == "identity" {
			unpaired = append(unpaired, o)
		}
	}
	if len(unpaired) == 0 {
		return nil
	}
	candidates := func(o *krm.Object, level int) (identities, configs []*krm.Object) {
		for _, other := range unpaired {
			switch {
			case pairingKeys(other)[level] != pairingKeys(o)[level]:
			case kube.Identify(other.Node).Kind == "Identity":
				identities = append(identities, other)
			default:
				configs = append(configs, other)
			}
		}
		return identities, configs
	}
	pairs := map[*krm.Object]*krm.Object{}
	loosest := len(pairingKeys(unpaired[0])) - 1
	for level := range loosest + 1 {
		for _, o := range slices.Clone(unpaired) {
			if identities, configs := candidates(o, level); len(identities) == 1 && len(configs) == 1 {
				pairs[identities[0]] = configs[0]
				unpaired = slices.DeleteFunc(unpaired, func(o *krm.Object) bool { return o == identities[0] || o == configs[0] })
			}
		}
	}
	for _, o := range unpaired {
		switch identities, configs := candidates(o, loosest); {
		case len(configs) == 0:
			u.Warnf(o.Origin, "this Identity has no IdentityConfig, so no Dex is made; put one in its folder")
		case len(identities) == 0:
			u.Warnf(o.Origin, "this IdentityConfig has no Identity, so no Dex is made; put one in its folder")
		default:
			u.Errorf(o.Origin, "it is not clear which Identity and IdentityConfig belong together; give each pair one name, or a folder of its own")
		}
	}
	return pairs
}
