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

// Unknown is the health of an environment or a run that has no verdict.
const Unknown = "unknown"

func healthOf(verdict api.Result) string { return cmp.Or(string(verdict), Unknown) }

// Report is the status of the selected configs at one time.
type Report struct {
	Time    time.Time `json:"time"`
	Configs []Config  `json:"configs"`
	// LeftOut has the files of the configs that are missing from Configs because they have errors.
	LeftOut []string `json:"leftOut,omitempty"`
}

// Config is the status of one config.
type Config struct {
	Name         string        `json:"name"`
	File         string        `json:"file"`
	Environments []Environment `json:"environments"`
	Warnings     []string      `json:"warnings,omitempty"`
}

// Environment is the status of one environment of a config.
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
	// quotedByEnvironment is set if the environment's Reason is this account's, so that a view need not repeat it.
	quotedByEnvironment bool
}

// Artifact is the status of one artifact in one environment.
type Artifact struct {
	Reference string `json:"reference"`
	// Current is the version in the lock. Next is the version that an update would move to at the report's time.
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

// FailedOrBlocked reports whether the environment needs someone's attention.
func (e Environment) FailedOrBlocked() bool {
	return e.Health == string(api.Failed) || e.Health == string(api.Blocked)
}

// Problems returns the reasons why the environment, or one of its accounts, is not healthy.
func (e Environment) Problems() (problems []string) {
	if e.Reason != "" && e.Health != string(api.Healthy) {
		problems = append(problems, e.Reason)
	}
	for _, a := range e.otherUnhealthyAccounts() {
		problems = append(problems, a.Name+": "+cmp.Or(a.Reason, a.Health))
	}
	return problems
}

// otherUnhealthyAccounts returns the accounts that are not healthy, except the one that the environment's Reason quotes.
func (e Environment) otherUnhealthyAccounts() []Account {
	return slices.DeleteFunc(slices.Clone(e.Accounts), func(a Account) bool { return a.Health == string(api.Healthy) || a.quotedByEnvironment })
}

// Run is the latest stay of a version that has been replaced.
type Run struct {
	Version
	Since time.Time `json:"since"`
	Until time.Time `json:"until,omitzero"`
	// Health is the run's last verdict: healthy, failed or unknown.
	Health string `json:"health"`
	// Via is pin or veto if the version did not come through the gates.
	Via string `json:"via,omitempty"`
}

// Version is a tag and its digest or commit.
type Version struct {
	Tag    string `json:"tag"`
	Digest string `json:"digest"`
	name   string // what a person would pass as --version
}

// Name returns the tag, with part of the digest if the lock knows several versions with that tag.
func (v Version) Name() string { return v.name }

// Age says how long before the report something happened, such as "2d3h".
func (r *Report) Age(t time.Time) string { return formatAge(r.Time.Sub(t)) }

// Decision is an approval, a pin or a veto.
type Decision struct {
	Version
	By     string    `json:"by,omitempty"`
	At     time.Time `json:"at"`
	Age    string    `json:"age"`
	Reason string    `json:"reason,omitempty"`
}

// Waiting is a version that is better than the current one, with the gates that hold it back.
type Waiting struct {
	Version
	Gates []promotion.Wait `json:"gates"`
}

// Add adds a config's status. To learn what waits and what moves next, it decides as an
// update would, without changing the lock. The lock may be nil.
func (r *Report) Add(config *api.DeliveryConfig, lock *api.DeliveryLock) {
	outcome := promotion.Promote(config, lock, r.Time)
	// Begin drops a verdict that no longer counts because the checks have been edited.
	lock = promotion.Begin(config, lock, r.Time).Lock()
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
			c.Environments = append(c.Environments, previewStatus(environment, lock))
			continue
		}
		rollout := lock.Environment(environment.Name).Rollout
		e := Environment{Name: environment.Name, Health: healthOf(rollout.Result), Reason: rollout.Reason, Artifacts: []Artifact{}}
		if environment.Retired {
			c.Environments = append(c.Environments, Environment{Name: e.Name, Health: "retired", Artifacts: e.Artifacts})
			continue
		}
		e.DependsOn, e.Constraints = describeConstraints(environment)
		e.addAccounts(rollout)
		for _, a := range environment.Artifacts {
			e.Artifacts = append(e.Artifacts, r.artifactStatus(e.Name, a.Reference, lock.Track(e.Name, a.Reference), outcome))
		}
		c.Environments = append(c.Environments, e)
	}
	r.Configs = append(r.Configs, c)
}

// addAccounts adds what was observed in each account. A blocked account makes the environment blocked, unless it has failed.
func (e *Environment) addAccounts(rollout api.Rollout) {
	for _, name := range slices.Sorted(maps.Keys(rollout.Accounts)) {
		seen := rollout.Accounts[name]
		e.Accounts = append(e.Accounts, Account{Name: name, Health: string(seen.Result), Reason: seen.Reason})
		if seen.Result == api.Blocked && rollout.Result != api.Failed {
			e.Health = string(api.Blocked)
			e.Reason = name + ": " + seen.Reason
		}
	}
	// The lock has no field for the account that a failure came from, so only the text can tell.
	for i, a := range e.Accounts {
		e.Accounts[i].quotedByEnvironment = e.Reason == a.Name+": "+a.Reason
	}
}

func (r *Report) artifactStatus(environment, reference string, track *api.Track, outcome *promotion.Outcome) Artifact {
	version := func(v api.Version) Version {
		return Version{v.Tag, v.Digest, promotion.VersionName(outcome.Lock.Artifacts[reference], v)}
	}
	decision := func(d *api.Decision) Decision {
		return Decision{version(d.Version), d.By, d.At, r.Age(d.At), d.Reason}
	}
	a := Artifact{Reference: reference}
	if run := track.Current; run != nil {
		a.Current = new(version(run.Version))
		a.Since = run.Since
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
		a.History = append(a.History, Run{version(run.Version), run.Since, run.Until, healthOf(run.Result), run.Via})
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
