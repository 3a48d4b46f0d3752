package identity

import (
	"path"
	"slices"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// group is what an Identity and its IdentityConfig have in common.
type group struct {
	place                 krm.Place
	withheld              krm.Withheld
	path, namespace, name string
}

// groups returns the groups that an object is in, from the narrowest to the widest.
func groups(o *krm.Object) []group {
	id, file := kube.Identify(o.Node), o.Origin.File
	all := []group{
		{path: path.Dir(file), namespace: id.Namespace, name: id.Name},
		{path: path.Dir(file), name: id.Name},
		{path: file},
		{path: path.Dir(file)},
		{name: id.Name},
		{},
	}
	for i := range all {
		all[i].place, all[i].withheld = o.Place, o.Withheld
	}
	return all
}

// pair returns the IdentityConfig of each Identity, and reports those that have no partner.
func pair(u *krm.Unit) map[*krm.Object]*krm.Object {
	var single []*krm.Object
	for _, o := range u.Objects {
		if kube.FunctionFor(o.Node) == "identity" {
			single = append(single, o)
		}
	}
	if len(single) == 0 {
		return nil
	}
	members := func(o *krm.Object, width int) (identities, configs []*krm.Object) {
		for _, other := range single {
			switch {
			case groups(other)[width] != groups(o)[width]:
			case kube.Identify(other.Node).Kind == "Identity":
				identities = append(identities, other)
			default:
				configs = append(configs, other)
			}
		}
		return identities, configs
	}
	pairs, widest := map[*krm.Object]*krm.Object{}, len(groups(single[0]))-1
	for width := range widest + 1 {
		for _, o := range slices.Clone(single) {
			if identities, configs := members(o, width); len(identities) == 1 && len(configs) == 1 {
				pairs[identities[0]] = configs[0]
				single = slices.DeleteFunc(single, func(o *krm.Object) bool { return o == identities[0] || o == configs[0] })
			}
		}
	}
	for _, o := range single {
		switch identities, configs := members(o, widest); {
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
