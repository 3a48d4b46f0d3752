package machines

import (
	"reflect"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

// claims records which plugin has set each file, flag or other named thing within one
// scope, such as "the API server", so that no plugin silently overwrites another's value.
type claims struct {
	scope string
	given map[string]claim
}

type claim struct {
	pluginName string
	at         api.Origin
	value      any
}

func newClaims(scope string) claims { return claims{scope, map[string]claim{}} }

// claim records a plugin's value for a thing, such as "the file /etc/motd", and reports whether
// this is the first claim on that thing. A later claim is an error unless its value is the same.
func (c claims) claim(i *plugin.Instance, at api.Origin, thing string, value any) bool {
	earlier, taken := c.given[thing]
	if !taken {
		c.given[thing] = claim{i.Plugin.Name, at, value}
	} else if !reflect.DeepEqual(earlier.value, value) {
		i.Findings.Errorf(at, "in %s (%s), the plugins %s (%s) and %s give %s of %s differently; make them agree, or remove one",
			i.Place.Environment, i.Place.Account, earlier.pluginName, earlier.at.Position(), i.Plugin.Name, thing, c.scope)
	}
	return !taken
}
