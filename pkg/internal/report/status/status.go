// Package status says what runs where, what waits, and why. Its types are the
// JSON of keelson status, whose fields scripts rely on.
package status

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

// Report is the status of some configs.
type Report struct {
	Time    time.Time `json:"time"`
	Configs []Config  `json:"configs"`
	// LeftOut has the files of configs that have errors.
	LeftOut []string `json:"leftOut,omitempty"`
}

// Config is the status of one.
type Config struct {
	Name         string        `json:"name"`
	File         string        `json:"file"`
	Environments []Environment `json:"environments"`
	Warnings     []string      `json:"warnings,omitempty"`
}

// Environment is the status of one.
type Environment struct {
	Name string `json:"name"`
	// Preview is the branch that a preview environment runs.
	Preview string `json:"preview,omitempty"`
	// Health is healthy, failed, blocked, unknown or retired.
	Health string `json:"health"`
	Reason string `json:"reason,omitempty"`
	// DependsOn names the environments in which a version must prove itself first.
	DependsOn   []string     `json:"dependsOn,omitempty"`
	Constraints []Constraint `json:"constraints,omitempty"`
	Accounts    []Account    `json:"accounts,omitempty"`
	Artifacts   []Artifact   `json:"artifacts"`
}

// Account is what was last observed in one cluster.
type Account struct {
	Name   string `json:"name"`
	Health string `json:"health"`
	Reason string `json:"reason,omitempty"`
}

// Artifact is the status of one in an environment.
type Artifact struct {
	Reference string `json:"reference"`
	// Current is what the lock says, and Next what an update would move to now.
	Current  *Version  `json:"current,omitempty"`
	Since    time.Time `json:"since,omitzero"`
	Next     *Version  `json:"next,omitempty"`
	Approval *Decision `json:"approval,omitempty"`

	Pin     *Decision  `json:"pin,omitempty"`
	Vetoes  []Decision `json:"vetoes,omitempty"`
	Waiting []Waiting  `json:"waiting,omitempty"`
	// History has the most recently replaced version first.
	History []Run `json:"history,omitempty"`
}

// Problems returns the reasons why the environment, or one of its accounts, is not healthy.
func (e Environment) Problems() (problems []string) {
	if e.Reason != "" && e.Health != string(api.Healthy) {
		problems = append(problems, e.Reason)
	}
	for _, a := range e.Accounts {
		if problem := a.Name + ": " + cmp.Or(a.Reason, a.Health); a.Health != string(api.Healthy) && problem != e.Reason {
			problems = append(problems, problem)
		}
	}
	return problems
}

// Run is the latest stay of a version that has been replaced.
type Run struct {
	Version
	Since time.Time `json:"since"`
	Until time.Time `json:"until,omitzero"`
	// Health is its last verdict: healthy, failed or unknown.
	Health string `json:"health"`
	// Via is pin or veto, if it did not come through the gates.
	Via string `json:"via,omitempty"`
}

// Version is a tag and its digest or commit.
type Version struct {
	Tag    string `json:"tag"`
	Digest string `json:"digest"`
	name   string // as a person would type it
}

// Name is the tag, with as much of the digest as tells it from others of that tag.
func (v Version) Name() string { return v.name }

// Age words how long before the report something happened.
func (r *Report) Age(t time.Time) string { return age(r.Time.Sub(t)) }

// Decision is an approval, a pin or a veto.
type Decision struct {
	Version
	By     string    `json:"by,omitempty"`
	At     time.Time `json:"at"`
	Age    string    `json:"age"`
	Reason string    `json:"reason,omitempty"`
}

// Waiting is a better version, and the gates that hold it.
type Waiting struct {
	Version
	Gates []promotion.Wait `json:"gates"`
}

// Add decides for a config as an update would, and adds its status. The lock may be nil.
func (r *Report) Add(config *api.DeliveryConfig, lock *api.DeliveryLock) {
	outcome := promotion.Decide(config, lock, r.Time)
	lock = promotion.Begin(config, lock, r.Time).Lock() // without a verdict that edited checks have voided
	c := Config{Name: config.Name, File: config.Origin.File, Environments: []Environment{}}
	for _, f := range outcome.Findings {
		c.Warnings = append(c.Warnings, f.Message)
	}
	for _, a := range config.Artifacts {
		if outcome.Lock.Artifacts[a.Reference] == nil && !config.Retired {
			c.Warnings = append(c.Warnings, "the lock knows no version of "+a.Reference+"; run keelson update")
		}
	}
	for _, environment := range config.Environments {
		if environment.PreviewOf != nil {
			c.Environments = append(c.Environments, preview(environment, lock))
			continue
		}
		rollout := lock.Environment(environment.Name).Rollout
		e := Environment{Name: environment.Name, Health: cmp.Or(string(rollout.Result), "unknown"), Reason: rollout.Reason, Artifacts: []Artifact{}}
		if environment.Retired {
			c.Environments = append(c.Environments, Environment{Name: e.Name, Health: "retired", Artifacts: e.Artifacts})
			continue
		}
		e.DependsOn, e.Constraints = constraints(environment)
		for _, name := range slices.Sorted(maps.Keys(rollout.Accounts)) {
			seen := rollout.Accounts[name]
			e.Accounts = append(e.Accounts, Account{name, string(seen.Result), seen.Reason})
			if seen.Result == api.Blocked && rollout.Result != api.Failed {
				e.Health, e.Reason = string(api.Blocked), name+": "+seen.Reason
			}
		}
		for _, a := range environment.Artifacts {
			e.Artifacts = append(e.Artifacts, r.artifact(e.Name, a.Reference, lock.Track(e.Name, a.Reference), outcome))
		}
		c.Environments = append(c.Environments, e)
	}
	r.Configs = append(r.Configs, c)
}

func (r *Report) artifact(environment, reference string, track *api.Track, outcome *promotion.Outcome) Artifact {
	version := func(v api.Version) Version {
		return Version{v.Tag, v.Digest, promotion.Name(outcome.Lock.Artifacts[reference], v)}
	}
	decision := func(d *api.Decision) Decision {
		return Decision{version(d.Version), d.By, d.At, age(r.Time.Sub(d.At)), d.Reason}
	}
	a := Artifact{Reference: reference}
	if run := track.Current; run != nil {
		a.Current, a.Since = new(version(run.Version)), run.Since
		if j := track.Judgement(run.Version); j != nil && j.Verdict == api.Approved {
			a.Approval = new(decision(&j.Decision))
		}
	}
	if track.Pin != nil {
		a.Pin = new(decision(track.Pin))
	}
	for _, veto := range track.Vetoes {
		a.Vetoes = append(a.Vetoes, decision(veto))
	}
	for _, run := range track.History {
		a.History = append(a.History, Run{version(run.Version), run.Since, run.Until, cmp.Or(string(run.Result), "unknown"), run.Via})
	}
	for _, m := range outcome.Moves {
		if m.Environment == environment && m.Reference == reference {
			a.Next = new(version(m.To))
		}
	}
	for _, w := range outcome.Waiting {
		if w.Environment == environment && w.Reference == reference {
			a.Waiting = append(a.Waiting, Waiting{version(w.Version), w.Waits})
		}
	}
	return a
}
