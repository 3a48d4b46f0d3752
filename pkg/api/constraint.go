package api

import (
	"cmp"
	"slices"
	"strings"
	"time"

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

// Constraint is a condition that a version must meet to enter an environment. Its Type says which of
// the other fields apply.
type Constraint struct {
	Origin Origin `yaml:"-"`
	Type   string `yaml:"type" is:"variant"`

	// Environment names the upstream environment, in which the version must have been healthy.
	Environment string `yaml:"environment" is:"required" for:"depends-on"`
	// Soak is how long the version must have been healthy there.
	Soak Duration `yaml:"soak" for:"depends-on"`
	// DeployAfter is the name that some Keel files use for Soak. Parsing sets Soak to the longer of the two.
	DeployAfter Duration `yaml:"deployAfter" for:"depends-on"`

	// Timeout is how long a version waits for its judgement before the request expires. Zero is no limit.
	Timeout Duration `yaml:"timeout" for:"manual-judgement"`

	// Windows are the times at which versions may enter. TZ is their time zone, for which parsing sets a default.
	Windows []*Window `yaml:"windows" is:"required" for:"allowed-times"`
	TZ      string    `yaml:"tz" for:"allowed-times"`
	// MaxDeploysPerWindow limits the promotions during one opening of a window. Nil is no limit.
	MaxDeploysPerWindow *int `yaml:"maxDeploysPerWindow" for:"allowed-times"`

	// A freeze starts at From and ends just before Until. A zero time leaves that end open.
	From   time.Time `yaml:"from" for:"freeze"`
	Until  time.Time `yaml:"until" for:"freeze"`
	Reason string    `yaml:"reason" for:"freeze"`

	// Duration is how long a version must have been known (min-age), or how long a healthy version stays
	// before it is replaced (min-stay).
	Duration Duration `yaml:"duration" is:"required" for:"min-age min-stay"`

	// PublicKey is the text of the cosign key that must have signed a version.
	PublicKey string `yaml:"publicKey" is:"required" for:"signed"`
	// Artifacts has the references of the artifacts that must be signed. If it is empty, all must be.
	Artifacts []string `yaml:"artifacts" for:"signed"`
	// Fingerprint identifies PublicKey in [Release.SignedBy].
	Fingerprint string `yaml:"-"`
}

// Window is a set of weekdays and hours. A nil Days matches every day, and a nil Hours every hour.
type Window struct {
	Origin Origin  `yaml:"-"`
	Days   *string `yaml:"days"`
	Hours  *string `yaml:"hours"`
}

// constraintTypes lists the types of constraint that a config may use. Error messages offer them in
// this order. To add a type:
//
//  1. Add a constant for its name, and give [Constraint] its fields, tagged for:"TYPE". The decoder
//     and the JSON Schema follow the tags.
//  2. Write its constraintValidator, or use nothingToCheck, and add a row here.
//  3. Say when it holds a version back, in pkg/internal/promotion/constraints.go. Read the flags of
//     constraintType there, since the type that you copy may need others than yours.
//  4. Add a row to holding, in constraints_test.go beside that file. A test fails until 3 and 4 are done.
//  5. Add its name to the list that testdata/stories/render/findings.txtar expects.
var constraintTypes = []variant[constraintValidator]{
	{DependsOn, (*Constraint).checkDependsOn},
	{ManualJudgement, (*Constraint).checkManualJudgement},
	{AllowedTimes, (*Constraint).checkAllowedTimes},
	{Freeze, (*Constraint).checkFreeze},
	{MinAge, nothingToCheck},
	{MinStay, nothingToCheck},
	{Signed, (*Constraint).checkSigned},
}

// constraintValidator fills in the defaults of one type of constraint, and reports errors in its fields.
// It is given the config and the environment that the constraint is in.
type constraintValidator func(*Constraint, *DeliveryConfig, *Environment, *Findings)

// nothingToCheck is for a type whose fields the decoder has checked in full.
func nothingToCheck(*Constraint, *DeliveryConfig, *Environment, *Findings) {}

func (*Constraint) variants() variantSet {
	return variantSet{noun: "constraint type", known: namesOf(constraintTypes), refused: map[string]string{
		"pipeline": "keelson starts no pipelines; use a manual-judgement constraint, and end that pipeline with: keelson approve --env ENVIRONMENT --version TAG@DIGEST",
	}}
}

// Gates returns the environment's constraints of one type, and none of the other gates, such as pins.
func (e *Environment) Gates(constraintType string) []*Constraint {
	return slices.DeleteFunc(slices.Clone(e.Constraints), func(c *Constraint) bool { return c.Type != constraintType })
}

// check must run after all environments are composed, since depends-on and signed look at their artifacts.
func (c *Constraint) check(config *DeliveryConfig, e *Environment, f *Findings) {
	if validate, known := lookUp(constraintTypes, c.Type); known {
		validate(c, config, e, f)
	}
}

func (c *Constraint) checkManualJudgement(_ *DeliveryConfig, e *Environment, f *Findings) {
	if e.Gates(ManualJudgement)[0] != c {
		f.Warnf(c.Origin, "one approval passes both this manual-judgement and the one above; remove one")
	}
}

func (c *Constraint) checkFreeze(_ *DeliveryConfig, _ *Environment, f *Findings) {
	if c.Until.IsZero() && c.Reason == "" {
		f.Warnf(c.Origin, "this freeze lasts until someone removes it; give it until, or a reason")
	}
	if !c.Until.IsZero() && !c.Until.After(c.From) {
		f.Errorf(c.Origin.At("until"), "the freeze ends before it starts; correct from or until")
	}
}

func (c *Constraint) checkDependsOn(config *DeliveryConfig, e *Environment, f *Findings) {
	if c.DeployAfter > 0 {
		f.Warnf(c.Origin.At("deployAfter"), "Keel ignored deployAfter, and here it is read as soak; rename it")
		c.Soak = max(c.Soak, c.DeployAfter)
	}
	at := c.Origin.At("environment")
	upstream := config.Environment(c.Environment)
	cycle := config.dependencyPath(upstream, e, map[*Environment]bool{})
	switch {
	case c.Environment == "": // the decoder has reported it
	case e.Retired: // nothing is promoted there
	case upstream == nil:
		config.reportNoEnvironment(f, at, c.Environment)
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

// dependencyPath returns the names of the environments on a chain of depends-on constraints that leads
// from one environment to the goal, with both ends. It returns nil if there is no such chain.
func (c *DeliveryConfig) dependencyPath(from, goal *Environment, seen map[*Environment]bool) []string {
	if from == nil || seen[from] {
		return nil
	}
	if from == goal {
		return []string{goal.Name}
	}
	seen[from] = true
	for _, dependsOn := range from.Gates(DependsOn) {
		if path := c.dependencyPath(c.Environment(dependsOn.Environment), goal, seen); path != nil {
			return append([]string{from.Name}, path...)
		}
	}
	return nil
}

func (c *Constraint) checkAllowedTimes(_ *DeliveryConfig, _ *Environment, f *Findings) {
	if c.TZ == "" {
		f.Warnf(c.Origin, "without tz these times are in %s, as in Keel; add tz", window.DefaultZone)
	}
	c.TZ = cmp.Or(c.TZ, window.DefaultZone)
	if _, err := window.Zone(c.TZ); err != nil {
		f.Errorf(c.Origin.At("tz"), "%v", err)
	}
	if len(c.Windows) == 0 && node.IsSeq(node.Get(c.Origin.node, "windows")) {
		f.Warnf(c.Origin.At("windows"), "with no window, no version ever passes; add one, or use a freeze")
	}
	for _, w := range c.Windows {
		check := func(field string, text *string, parse func(string) (window.Set, error)) {
			// A field that is present but blank is parsed as "", and refused. Read as absent, it would match all times.
			if node.Get(w.Origin.node, field) != nil {
				if _, err := parse(*cmp.Or(text, new(string))); err != nil {
					f.Errorf(w.Origin.At(field), "%v", err)
				}
			}
		}
		check("days", w.Days, window.Days)
		check("hours", w.Hours, window.Hours)
	}
	if limit := c.MaxDeploysPerWindow; limit != nil && *limit < 1 {
		f.Errorf(c.Origin.At("maxDeploysPerWindow"), "this must be 1 or more; to stop all deployments, use a freeze")
	}
}
