package machines

import (
	"reflect"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

// claims records which plugin gave each named thing of one scope, so that none overwrites another's.
type claims struct {
	scope string
	given map[string]claim
}

type claim struct {
	plugin string
	at     api.Origin
	value  any
}

func newClaims(scope string) claims { return claims{scope, map[string]claim{}} }

// first reports whether the thing, such as "the file /etc/motd", is new. To give
// it again is an error unless the value is the same.
func (c claims) first(i *plugin.Instance, at api.Origin, thing string, value any) bool {
	earlier, taken := c.given[thing]
	if !taken {
		c.given[thing] = claim{i.Plugin.Name, at, value}
	} else if !reflect.DeepEqual(earlier.value, value) {
		i.Findings.Errorf(at, "in %s (%s), the plugins %s (%s) and %s give %s of %s differently; make them agree, or remove one",
			i.Place.Environment, i.Place.Account, earlier.plugin, earlier.at.Position(), i.Plugin.Name, thing, c.scope)
	}
	return !taken
}
