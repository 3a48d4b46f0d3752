package event

import (
	"cmp"
	"fmt"

	"github.com/keelson-fn/keelson/pkg/api"
)

// Observed is a change in what a cluster shows of an environment.
type Observed struct {
	Scope
	// Account is "" for a preview, which has one result for all its accounts.
	Account string
	Result  api.Result
	Reason  string
}

func (o Observed) String() string {
	text := o.Environment + " is " + string(o.Result)
	if o.Account != "" {
		text += " in " + o.Account
	}
	return text + Because(o.Reason)
}

// Failure is the verdict "failed" on the versions that an environment runs.
type Failure struct {
	Scope
	Versions []Version
	Reason   string
}

func (f Failure) String() string {
	return fmt.Sprintf("%s: %s failed%s", f.Environment, cmp.Or(join(f.Versions, " with "), "it"), Because(f.Reason))
}

// AutomaticVeto is a veto that onFailure: rollback has made.
type AutomaticVeto struct {
	Scope
	Version Version
	Reason  string
}

func (v AutomaticVeto) String() string {
	return fmt.Sprintf("%s: %s is vetoed, as %s", v.Environment, v.Version, v.Reason)
}
