package output

import (
	"slices"

	"github.com/keelson-fn/keelson/pkg/krm"
)

// Scope is what a run was asked for, beyond which configs the source tree selects.
type Scope struct {
	// Environments and Accounts are empty for all.
	Environments, Accounts []string
	// GoingBack names the configs whose versions may go down without a pin or a veto.
	GoingBack map[string]bool
	// AllowRemoval names what may vanish from the output.
	AllowRemoval []string
	// HowToAllow words how the user adds a name to AllowRemoval, which differs between the hosts.
	HowToAllow func(name string) string
}

// HasEveryPlace reports whether the run is for all environments and accounts of its configs.
func (s Scope) HasEveryPlace() bool { return len(s.Environments)+len(s.Accounts) == 0 }

// HasEnvironment reports whether the run is for an environment.
func (s Scope) HasEnvironment(name string) bool {
	return len(s.Environments) == 0 || slices.Contains(s.Environments, name)
}

func (s Scope) holds(p krm.Place) bool {
	return s.HasEnvironment(p.Environment) && (len(s.Accounts) == 0 || slices.Contains(s.Accounts, p.Account))
}
