package api

import (
	"slices"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Environment is a set of resources that take new versions together. After
// parsing, its resources, Jobs and values include those of the whole config.
type Environment struct {
	Origin Origin `yaml:"-"`
	Name   string `yaml:"name" is:"required"`
	// Namespace is given to the namespaced objects that name none.
	Namespace string `yaml:"namespace"`
	// Locations is the default for the resources that have none.
	Locations   Locations     `yaml:"locations"`
	Resources   []*Resource   `yaml:"resources"`
	Values      *yaml.Node    `yaml:"values"`
	Patches     []*Patch      `yaml:"patches"`
	Constraints []*Constraint `yaml:"constraints"`
	// PreDeploy runs before the resources change, and VerifyWith after they are ready.
	PreDeploy     []*Job          `yaml:"preDeploy"`
	VerifyWith    []*Job          `yaml:"verifyWith"`
	Notifications []*Notification `yaml:"notifications"`
	// Timeout is how long Flux waits for the environment, and how long a new version waits for the verdict
	// of its checks. Parsing sets the default, ten minutes.
	Timeout Duration `yaml:"timeout"`
	// OnFailure is OnFailureRollback, or "" to leave a failed version running.
	OnFailure string `yaml:"onFailure"`
	// Retired renders the environment empty. Parsing also sets it in every environment of a retired config.
	Retired bool `yaml:"retired"`

	// Artifacts are the artifacts that are promoted into this environment, sorted by type and reference.
	Artifacts []*Artifact `yaml:"-"`
	// Required are the Artifacts that the environment's resources and Jobs use. The others are used only
	// by a snapshot of the config that has not reached this environment yet.
	Required []*Artifact `yaml:"-"`
	// Accounts are the accounts that the environment deploys to, sorted. They include those that only a
	// resource's own locations name.
	Accounts []string `yaml:"-"`

	// PreviewOf is the base environment if this is a branch's preview, and otherwise nil.
	PreviewOf *Environment `yaml:"-"`

	written *Environment // the environment as it was before compose
}

// Locations says where something runs. After parsing, Accounts includes Account.
type Locations struct {
	Account  string   `yaml:"account"`
	Accounts []string `yaml:"accounts"`
}

// OnFailureRollback is the [Environment.OnFailure] that vetoes a new version that fails, so that the
// environment goes back.
const OnFailureRollback = "rollback"

const defaultTimeout = Duration(10 * time.Minute)

func (e *Environment) check(c *DeliveryConfig, files Files, f *Findings) {
	checkName(f, e.Origin.At("name"), e.Name)
	checkNamespace(f, e.Origin.At("namespace"), e.Namespace)
	e.Locations.check(f, e.Origin.At("locations"))
	if e.Timeout < Duration(time.Second) {
		if node.Text(e.Origin.node, "timeout") != "" {
			f.Errorf(e.Origin.At("timeout"), "the timeout must be a second or more; leave it out for %s", defaultTimeout)
		}
		e.Timeout = defaultTimeout
	}
	if e.OnFailure != "" && e.OnFailure != OnFailureRollback {
		f.Errorf(e.Origin.At("onFailure"), "unknown onFailure %q; write %s, or leave it out", e.OnFailure, OnFailureRollback)
	}
	checkMapping(f, e.Origin.At("values"), e.Values)
	for _, r := range e.Resources {
		r.check(c, files, f)
		r.Reach.check(c, f, r.Origin, false)
	}
	for _, j := range e.Jobs() {
		j.check(c, f, false)
	}
	for _, p := range e.Patches {
		p.check(c, files, f)
	}
	for _, n := range e.Notifications {
		n.check(f)
	}
}

// Jobs returns the environment's checks: the entries of preDeploy and verifyWith.
func (e *Environment) Jobs() []*Job { return slices.Concat(e.PreDeploy, e.VerifyWith) }

// WorkloadAccounts returns the sorted accounts in which resources use an artifact. If no resource uses
// one, it returns the accounts that have any resource. Retired resources do not count.
func (e *Environment) WorkloadAccounts() []string {
	var versioned, all []string
	for _, r := range e.Resources {
		if r.Retired {
			continue
		}
		all = append(all, r.Spec.Locations.Accounts...)
		if slices.ContainsFunc(r.Needs, (*Artifact).isExternal) {
			versioned = append(versioned, r.Spec.Locations.Accounts...)
		}
	}
	if versioned != nil {
		all = versioned
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (l *Locations) check(f *Findings, at Origin) {
	checkName(f, at.At("account"), l.Account)
	for i, account := range l.Accounts {
		checkName(f, at.At("accounts").Item(i), account)
		if account == "" || slices.Contains(l.Accounts[:i], account) {
			f.Errorf(at.At("accounts").Item(i), "this account is empty or repeated; remove it")
		}
	}
	if l.Account != "" {
		if len(l.Accounts) > 0 {
			f.Errorf(at, "give account or accounts, not both")
		}
		l.Accounts = []string{l.Account}
	}
}
