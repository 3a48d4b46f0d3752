package api

import (
	"maps"
	"slices"
	"time"
)

// EnvironmentLock is the state of one environment.
type EnvironmentLock struct {
	// Artifacts has the state of each artifact in this environment, by reference.
	Artifacts map[string]*Track `yaml:"artifacts,omitempty"`
	// Rollout is the verdict on the current versions as a whole.
	Rollout Rollout `yaml:"rollout,omitempty"`
	// Sets has the combinations of the artifacts of [DeliveryConfig.Together] that ran here, the current one first.
	Sets []*SetRun `yaml:"sets,omitempty"`
	// SeenHealthy names the accounts in which this environment was ever observed healthy. An account that
	// joins later is new until then: a failure there is not held against versions that are healthy.
	SeenHealthy []string `yaml:"seenHealthy,omitempty"`
	// Promotions has the times of the latest promotions into this environment, the oldest first. It keeps
	// only as many as maxDeploysPerWindow has to count.
	Promotions []time.Time `yaml:"promotions,omitempty"`
}

// Rollout is an environment's current versions, taken as a whole, with their verdict. When a version
// or a check changes, or after keelson retry, the rollout starts again without a verdict.
type Rollout struct {
	// Of is a hash of the versions and checks that the verdict is about.
	Of string `yaml:"of,omitempty"`
	// Since is when the rollout started.
	Since time.Time `yaml:"since,omitempty"`
	// Changed has the references of the artifacts whose versions changed in the latest move.
	Changed []string `yaml:"changed,omitempty"`
	// Attempt counts the uses of keelson retry in this environment, and is never reset. It goes into the
	// names of the checks' Jobs, so raising it makes them run again.
	Attempt int `yaml:"attempt,omitempty"`

	// Result is Healthy or Failed, or "" until there is a verdict.
	Result Result `yaml:"result,omitempty"`
	// At is when Result last changed.
	At time.Time `yaml:"at,omitempty"`
	// By is who gave the verdict with keelson record. It is "" for a verdict that was observed.
	By string `yaml:"by,omitempty"`
	// Reason is what that person said, or what failed in which account.
	Reason string `yaml:"reason,omitempty"`
	// Announced is set once a failure has been handed to the webhook, so that it is sent only once.
	Announced bool `yaml:"announced,omitempty"`

	// Accounts has what was last observed in each account. An account with no result yet is left out.
	Accounts map[string]Observation `yaml:"accounts,omitempty"`
	// Deployed is set once the workloads of these versions were seen healthy, but only if a check runs in
	// an account without workloads. Flux cannot make that check wait for another cluster, so it is left
	// out of the output until this is set.
	Deployed bool `yaml:"deployed,omitempty"`
}

// Observation is what was seen of a rollout in one account.
type Observation struct {
	Result Result `yaml:"result" is:"required"`
	Reason string `yaml:"reason,omitempty"`
}

// Result is a verdict on what an environment runs.
type Result string

// The results.
const (
	Healthy Result = "healthy"
	Failed  Result = "failed"
	// Blocked means that something other than the version is wrong. It appears in an [Observation] or a
	// [Preview], but is never the verdict on a rollout or a version.
	Blocked Result = "blocked"
)

// Track is the state of one artifact in one environment.
type Track struct {
	// Current is the run of the version that is deployed, or nil before the first version arrives.
	Current *Run `yaml:"current,omitempty"`
	// Pin holds the environment at one version, whatever the gates say.
	Pin *Decision `yaml:"pin,omitempty"`
	// Vetoes bar digests from this environment and from all that depend on it. A person's veto is kept
	// until it is lifted, even after the lock has forgotten the version.
	Vetoes []*Decision `yaml:"vetoes,omitempty"`
	// Judgements has the versions that await a manual-judgement or have had one, the latest entry first.
	Judgements []*Judgement `yaml:"judgements,omitempty"`
	// Skipped has the versions that a rollback went back past without vetoing them. They are held back,
	// since they would otherwise be promoted right after the rollback. Approving or pinning one takes it
	// off the list.
	Skipped []Version `yaml:"skipped,omitempty"`
	// History has the earlier runs, the most recently replaced first. No version appears twice in Current
	// and History: a version that returns takes its Health along to its new run.
	History []*Run `yaml:"history,omitempty"`
}

// Run is a version's stay in an environment.
type Run struct {
	Version Version `yaml:"version" is:"required"`
	// Via is ViaPin or ViaVeto for a version that did not come through the gates.
	Via string `yaml:"via,omitempty"`
	// Back is set if the environment went back to this version, by a rollback or by a pin of a lower
	// version. Its preDeploy Jobs are then left out, so that no old migration meets a newer schema.
	Back bool `yaml:"back,omitempty"`
	// Since is when the version became current.
	Since time.Time `yaml:"since" is:"required"`
	// Until is when the version was replaced. It is zero in the current run.
	Until time.Time `yaml:"until,omitempty"`
	// CameUnder is a hash of the environment's checks when the version arrived. A verdict that is recorded
	// after the version was replaced counts as a verdict under those checks.
	CameUnder string `yaml:"cameUnder,omitempty"`
	Health    `yaml:",inline"`
}

// The values of [Run.Via]: the version was pinned, or the environment returned to it from a vetoed version.
const (
	ViaPin  = "pin"
	ViaVeto = "veto"
)

// Set has one version for each of the artifacts that move together, by reference.
type Set map[string]Version

// SetRun is a set's stay in an environment. A set has a Health of its own, since versions that were
// each healthy in other combinations may still fail together.
type SetRun struct {
	Versions Set `yaml:"versions" is:"required"`
	Health   `yaml:",inline"`
}

// Health is how a version or a set has done in one environment. A depends-on constraint reads it.
type Health struct {
	// Result is the latest verdict on the version or set, or "" if there is none.
	Result Result `yaml:"result,omitempty"`
	// Checks is a hash of the checks under which the last healthy verdict was given, or "" if there never
	// was one. A depends-on constraint accepts that verdict only while the environment still has the same
	// checks.
	Checks string `yaml:"checks,omitempty"`
	// Soaked is the time spent healthy before HealthySince. A failure, or a verdict under other checks, resets it.
	Soaked Duration `yaml:"soaked,omitempty"`
	// HealthySince is the start of the present stretch of healthy running, which adds to Soaked. It is
	// zero while that clock is stopped, as after the version was replaced or while an account is blocked.
	HealthySince time.Time `yaml:"healthySince,omitempty"`
	// Bystander is set on a version or set that had been healthy, and then failed in a rollout with one
	// that never had. The newcomer takes the blame, so a rollback may still return to the bystander.
	Bystander bool `yaml:"bystander,omitempty"`
}

// Decision records who pinned, vetoed or judged a version, when and why.
type Decision struct {
	Version Version   `yaml:"version" is:"required"`
	By      string    `yaml:"by,omitempty"`
	At      time.Time `yaml:"at,omitempty"`
	Reason  string    `yaml:"reason,omitempty"`
	// Automatic is set on a veto that Keelson made itself, because of [Environment.OnFailure].
	Automatic bool `yaml:"automatic,omitempty"`
	// Announced is set once an automatic veto, or the request for a judgement, has been handed to the
	// webhook, so that it is sent only once.
	Announced bool `yaml:"announced,omitempty"`
}

// Judgement is the state of a manual-judgement for one version.
type Judgement struct {
	// The By, At and Reason of the Decision are empty until someone has judged.
	Decision `yaml:",inline"`
	// Asked is when the version had passed the gates that come before an approval, such as depends-on. The
	// constraint's timeout counts from it. It is zero if the verdict was given ahead of that.
	Asked time.Time `yaml:"asked,omitempty"`
	// Verdict is Approved, Rejected, or "" while nobody has judged. It is a person's answer,
	// and has nothing to do with the verdict on health, which is a [Result].
	Verdict string `yaml:"verdict,omitempty"`
}

// The verdicts of a Judgement.
const (
	Approved = "approved"
	Rejected = "rejected"
)

// Veto returns the veto on a version's digest, even if it was given under another tag, or nil.
func (t *Track) Veto(v Version) *Decision {
	return find(t.Vetoes, func(d *Decision) bool { return d.Version.Digest == v.Digest })
}

// Judgement returns the judgement of a version, or nil.
func (t *Track) Judgement(v Version) *Judgement {
	return find(t.Judgements, func(j *Judgement) bool { return j.Version == v })
}

// Run returns a version's stay, or nil if none is on record.
func (t *Track) Run(v Version) *Run {
	return find(t.Runs(), func(r *Run) bool { return r.Version == v })
}

// Runs returns the current run, if any, and then the history.
func (t *Track) Runs() []*Run {
	if t.Current == nil {
		return t.History
	}
	return append([]*Run{t.Current}, t.History...)
}

// versionsInUse returns, by reference, the versions that are current, pinned, in a history or in a
// set. Any of them can be deployed without a new look-up, so l.Artifacts must have a release for each.
func (l *DeliveryLock) versionsInUse() map[string][]Version {
	versions := map[string][]Version{}
	sets := slices.Clone(l.Sets)
	for _, name := range slices.Sorted(maps.Keys(l.Environments)) {
		for reference, t := range l.Environments[name].Artifacts {
			for _, run := range t.Runs() {
				versions[reference] = append(versions[reference], run.Version)
			}
			if t.Pin != nil {
				versions[reference] = append(versions[reference], t.Pin.Version)
			}
		}
		for _, run := range l.Environments[name].Sets {
			sets = append(sets, run.Versions)
		}
	}
	for _, set := range sets {
		for reference, v := range set {
			versions[reference] = append(versions[reference], v)
		}
	}
	return versions
}
