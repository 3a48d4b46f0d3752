package api

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/window"
)

// The types of constraint.
const (
	DependsOn       = "depends-on"
	ManualJudgement = "manual-judgement"
	AllowedTimes    = "allowed-times"
	Freeze          = "freeze"
	MinAge          = "min-age"
	MinStay         = "min-stay"
	Signed          = "signed"
)

// Constraint is a gate that a version must pass to enter an environment.
type Constraint struct {
	Origin Origin `yaml:"-"`
	Type   string `yaml:"type" is:"variant"`

	Environment string   `yaml:"environment" is:"required" for:"depends-on"`
	Soak        Duration `yaml:"soak" for:"depends-on"`
	// DeployAfter is what some Keel files call Soak, into which parsing folds it.
	DeployAfter Duration `yaml:"deployAfter" for:"depends-on"`

	Timeout Duration `yaml:"timeout" for:"manual-judgement"`

	Windows             []*Window `yaml:"windows" is:"required" for:"allowed-times"`
	TZ                  string    `yaml:"tz" for:"allowed-times"`
	MaxDeploysPerWindow *int      `yaml:"maxDeploysPerWindow" for:"allowed-times"`

	// A freeze includes From and leaves out Until. A zero one is an open end.
	From   time.Time `yaml:"from" for:"freeze"`
	Until  time.Time `yaml:"until" for:"freeze"`
	Reason string    `yaml:"reason" for:"freeze"`

	Duration Duration `yaml:"duration" is:"required" for:"min-age min-stay"`

	PublicKey string `yaml:"publicKey" is:"required" for:"signed"`
	// Artifacts has the references that must be signed. Without any, all must.
	Artifacts []string `yaml:"artifacts" for:"signed"`
	// Fingerprint stands for PublicKey in a Release's SignedBy. Parsing sets it.
	Fingerprint string `yaml:"-"`
}

// Window is a set of weekdays and hours. One that is left out matches all.
type Window struct {
	Origin Origin  `yaml:"-"`
	Days   *string `yaml:"days"`
	Hours  *string `yaml:"hours"`
}

// constraintTypes lists the types that a config may use, in the order in which messages offer them.
// The fields of each are those of Constraint with its name in their `for` tag.
// What a type does to a version is in the table of the same name in pkg/internal/promotion.
var constraintTypes = []constraintType{
	{DependsOn, (*Constraint).checkUpstream},
	{ManualJudgement, (*Constraint).checkOnlyJudgement},
	{AllowedTimes, (*Constraint).checkTimes},
	{Freeze, (*Constraint).checkFreeze},
	{MinAge, nothingToCheck},
	{MinStay, nothingToCheck},
	{Signed, (*Constraint).checkSigned},
}

// constraintType is how one type of constraint is parsed.
type constraintType = variant[func(*Constraint, *DeliveryConfig, *Environment, *Findings)]

// nothingToCheck is for a type whose fields the decoder has checked in full.
func nothingToCheck(*Constraint, *DeliveryConfig, *Environment, *Findings) {}

func (*Constraint) variants() variantSet {
	return variantSet{"constraint type", namesOf(constraintTypes), map[string]string{
		"pipeline": "keelson starts no pipelines; use a manual-judgement constraint, and end that pipeline with: keelson approve --env ENVIRONMENT --version TAG@DIGEST",
	}}
}

// Gates returns the environment's constraints of one type.
func (e *Environment) Gates(constraintType string) []*Constraint {
	return slices.DeleteFunc(slices.Clone(e.Constraints), func(k *Constraint) bool { return k.Type != constraintType })
}

// check runs once every environment knows its artifacts.
func (k *Constraint) check(c *DeliveryConfig, e *Environment, f *Findings) {
	if check, known := lookUp(constraintTypes, k.Type); known {
		check(k, c, e, f)
	}
}

func (k *Constraint) checkOnlyJudgement(_ *DeliveryConfig, e *Environment, f *Findings) {
	if e.Gates(ManualJudgement)[0] != k {
		f.Warnf(k.Origin, "one approval passes both this manual-judgement and the one above; remove one")
	}
}

func (k *Constraint) checkFreeze(_ *DeliveryConfig, _ *Environment, f *Findings) {
	if k.Until.IsZero() && k.Reason == "" {
		f.Warnf(k.Origin, "this freeze lasts until someone removes it; give it until, or a reason")
	}
	if !k.Until.IsZero() && !k.Until.After(k.From) {
		f.Errorf(k.Origin.At("until"), "the freeze ends before it starts; correct from or until")
	}
}

func (k *Constraint) checkUpstream(c *DeliveryConfig, e *Environment, f *Findings) {
	if k.DeployAfter > 0 {
		f.Warnf(k.Origin.At("deployAfter"), "Keel ignored deployAfter, and here it is read as soak; rename it")
		k.Soak = max(k.Soak, k.DeployAfter)
	}
	at, upstream := k.Origin.At("environment"), c.Environment(k.Environment)
	switch cycle := c.pathTo(e, upstream, map[*Environment]bool{}); {
	case k.Environment == "" || e.Retired:
	case upstream == nil:
		f.Errorf(at, "there is no environment %q; %s", k.Environment, names.Suggest(k.Environment, c.EnvironmentNames()))
	case cycle != nil:
		f.Errorf(at, "these environments wait for each other: %s → %s; remove one depends-on", e.Name, strings.Join(cycle, " → "))
	case upstream.Retired:
		f.Errorf(at, "%s is retired, so no version can prove itself there; depend on another environment", upstream.Name)
	default:
		for _, a := range e.Artifacts {
			if !slices.Contains(upstream.Artifacts, a) {
				f.Errorf(at, "%s uses %s and %s does not, so no version of it could ever pass; use it there too", e.Name, a.Reference, upstream.Name)
			}
		}
	}
}

// pathTo returns the names along a chain of depends-on from one environment to the goal, or nil.
func (c *DeliveryConfig) pathTo(goal, from *Environment, seen map[*Environment]bool) []string {
	if from == nil || seen[from] {
		return nil
	}
	if from == goal {
		return []string{goal.Name}
	}
	seen[from] = true
	for _, k := range from.Gates(DependsOn) {
		if path := c.pathTo(goal, c.Environment(k.Environment), seen); path != nil {
			return append([]string{from.Name}, path...)
		}
	}
	return nil
}

func (k *Constraint) checkTimes(_ *DeliveryConfig, _ *Environment, f *Findings) {
	if k.TZ == "" {
		f.Warnf(k.Origin, "without tz these times are in %s, as in Keel; add tz", window.DefaultZone)
	}
	k.TZ = cmp.Or(k.TZ, window.DefaultZone)
	if _, err := window.Zone(k.TZ); err != nil {
		f.Errorf(k.Origin.At("tz"), "%v", err)
	}
	if len(k.Windows) == 0 && node.IsSeq(node.Get(k.Origin.node, "windows")) {
		f.Warnf(k.Origin.At("windows"), "with no window, no version ever passes; add one, or use a freeze")
	}
	for _, w := range k.Windows {
		check := func(field string, text *string, parse func(string) (window.Set, error)) {
			// A field that was left blank must not open the window altogether.
			if node.Get(w.Origin.node, field) != nil {
				if _, err := parse(*cmp.Or(text, new(string))); err != nil {
					f.Errorf(w.Origin.At(field), "%v", err)
				}
			}
		}
		check("days", w.Days, window.Days)
		check("hours", w.Hours, window.Hours)
	}
	if limit := k.MaxDeploysPerWindow; limit != nil && *limit < 1 {
		f.Errorf(k.Origin.At("maxDeploysPerWindow"), "this must be 1 or more; to stop all deployments, use a freeze")
	}
}
