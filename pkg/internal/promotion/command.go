package promotion

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// Command holds the arguments of a command such as approve or pin, as they were
// typed. Environment, Artifact and Version may be "" where only one value makes sense.
type Command struct {
	Environment string
	Artifact    string
	// Version is TAG, or TAG@DIGEST with at least the start of the digest.
	Version    string
	By, Reason string
}

// target is a version of an artifact that a command may be about.
type target struct {
	reference string
	version   api.Version
}

// versionLister returns the versions of an artifact among which a command chooses.
type versionLister func(reference string) []api.Version

// chooseEnvironment returns the environment that the command names. If it names
// none, the result is the config's only environment, or the only one that isPlausible accepts.
func (r *Round) chooseEnvironment(cmd Command, isPlausible func(environment) bool) (environment, error) {
	var choices, plausible []string
	for _, e := range r.environments() {
		choices = append(choices, e.Name)
		if isPlausible(e) {
			plausible = append(plausible, e.Name)
		}
	}
	switch {
	case slices.Contains(choices, cmd.Environment):
		return r.environmentNamed(cmd.Environment), nil
	case r.lock.Previews[cmd.Environment] != nil:
		return environment{}, fmt.Errorf("%s is a preview, which only follows its branch; push to %s, or delete that", cmd.Environment, r.lock.Previews[cmd.Environment].Head.Tag)
	case cmd.Environment != "":
		return environment{}, fmt.Errorf("%s has no environment %q; %s", r.config.Name, cmd.Environment, names.Suggest(cmd.Environment, choices))
	case len(choices) == 1:
		return r.environmentNamed(choices[0]), nil
	case len(plausible) == 1:
		return r.environmentNamed(plausible[0]), nil
	}
	return environment{}, fmt.Errorf("say which environment with --env; %s", names.Suggest("", choices))
}

// requireEnvironment is chooseEnvironment for a command that can change at once
// what an environment runs. It never guesses among several environments.
func (r *Round) requireEnvironment(cmd Command) (environment, error) {
	return r.chooseEnvironment(cmd, func(environment) bool { return false })
}

// referencesFor returns the reference that the command names, or else the
// references of all artifacts that the environment uses.
func (e environment) referencesFor(cmd Command) ([]string, error) {
	var references []string
	for _, a := range e.Artifacts {
		references = append(references, a.Reference)
	}
	if cmd.Artifact == "" {
		return references, nil
	}
	if !slices.Contains(references, cmd.Artifact) {
		return nil, fmt.Errorf("%s uses no artifact %q; %s", e.Name, cmd.Artifact, names.Suggest(cmd.Artifact, references))
	}
	return []string{cmd.Artifact}, nil
}

// MatchesVersion reports whether text, in the form of Command.Version, can mean the version.
func MatchesVersion(text string, v api.Version) bool {
	if text == v.Tag {
		return true
	}
	const minHexDigits = 7 // as git abbreviates
	typedDigest, hasTag := strings.CutPrefix(text, v.Tag+"@")
	typedHex := typedDigest[strings.IndexByte(typedDigest, ':')+1:]
	_, hex, _ := strings.Cut(v.Digest, ":")
	return hasTag && len(typedHex) >= minHexDigits && (strings.HasPrefix(v.Digest, typedDigest) || strings.HasPrefix(hex, typedDigest))
}

// findTargets lists the versions of the command's artifacts. It returns all of
// them as choices, and as matching the ones that the command's version can mean.
func (e environment) findTargets(cmd Command, list versionLister) (matching, choices []target, err error) {
	references, err := e.referencesFor(cmd)
	for _, reference := range references {
		for _, v := range list(reference) {
			choices = append(choices, target{reference, v})
			if cmd.Version == "" || MatchesVersion(cmd.Version, v) {
				matching = append(matching, target{reference, v})
			}
		}
	}
	return matching, choices, err
}

// chooseTarget is findTargets for a command that must mean exactly one version.
// listedAs describes the listed versions: it completes the error "there is no version …".
func (e environment) chooseTarget(cmd Command, listedAs string, list versionLister) (target, error) {
	matching, choices, err := e.findTargets(cmd, list)
	switch {
	case err != nil:
		return target{}, err
	case len(matching) == 1:
		return matching[0], nil
	case len(matching) > 1:
		return target{}, fmt.Errorf("that could mean several versions, so say which; choose from: %s", e.formatAsFlags(matching))
	case len(choices) == 0:
		return target{}, fmt.Errorf("there is no version %s", listedAs)
	}
	return target{}, fmt.Errorf("there is no version %q %s; choose from: %s", cmd.Version, listedAs, e.formatAsFlags(choices))
}

// chooseKnown chooses the command's version among all that the lock knows.
func (e environment) chooseKnown(cmd Command) (target, error) {
	return e.chooseTarget(cmd, "in the lock (keelson update looks for new ones)", e.knownVersions)
}

// chooseKnownOrCurrent chooses the version that the command names, or else the current one.
func (e environment) chooseKnownOrCurrent(cmd Command) (target, error) {
	if cmd.Version != "" {
		return e.chooseKnown(cmd)
	}
	return e.chooseTarget(cmd, "running in "+e.Name+"; name one with --version", e.listCurrent)
}

// listCurrent is the versionLister of what the environment runs.
func (e environment) listCurrent(reference string) []api.Version {
	if run := e.track(reference).Current; run != nil {
		return []api.Version{run.Version}
	}
	return nil
}

// formatAsFlags returns the flags that select each target, with the whole digest where the tag is not enough.
func (e environment) formatAsFlags(targets []target) string {
	var list []string
	for _, t := range targets {
		text := "--version " + t.version.Tag
		sharesTag := func(other target) bool {
			return other.reference == t.reference && other.version.Tag == t.version.Tag && other != t
		}
		if slices.ContainsFunc(targets, sharesTag) || e.versionName(t.reference, t.version) != t.version.Tag {
			text = "--version " + t.version.String()
		}
		if len(e.Artifacts) > 1 {
			text = "--artifact " + t.reference + " " + text
		}
		list = append(list, text)
	}
	return strings.Join(list, ", ")
}

func (e environment) describeTarget(t target) string {
	return t.reference + " " + e.versionName(t.reference, t.version)
}

// newDecision returns the lock's entry for a command: who gave it, when and why.
func (r *Round) newDecision(cmd Command, v api.Version) api.Decision {
	return api.Decision{Version: v, By: cmd.By, At: r.now, Reason: cmd.Reason}
}

// decisionEvent returns the event for a command that was carried out on the targets.
func (e environment) decisionEvent(action event.Action, cmd Command, targets ...target) event.Decision {
	decision := event.Decision{Scope: e.eventScope(), Action: action, By: cmd.By, Reason: cmd.Reason}
	for _, t := range targets {
		name := e.versionName(t.reference, t.version)
		decision.Versions = append(decision.Versions, event.Version{Reference: t.reference, Version: t.version, Name: name})
	}
	return decision
}

// vetoedError and deletedError are the refusals that approve and pin share.
func (e environment) vetoedError(t target, veto *api.Decision) error {
	return fmt.Errorf("%s is vetoed in %s%s; run keelson unveto first", e.describeTarget(t), e.Name, attribution(veto))
}

func (e environment) deletedError(t target) error {
	return fmt.Errorf("%s has been deleted from its repository; push it again, and run keelson update", e.describeTarget(t))
}

// chooseToLift finds the pin or veto that an unpin or unveto means. decisionsOf
// returns a track's pins or vetoes, and state is "pinned" or "vetoed", for errors.
func (r *Round) chooseToLift(cmd Command, state string, decisionsOf func(*api.Track) []*api.Decision) (environment, target, error) {
	e, err := r.chooseEnvironment(cmd, func(e environment) bool {
		return slices.ContainsFunc(e.Artifacts, func(a *api.Artifact) bool { return len(decisionsOf(e.track(a.Reference))) > 0 })
	})
	if err != nil {
		return e, target{}, err
	}
	t, err := e.chooseTarget(cmd, state+" in "+e.Name, func(reference string) []api.Version {
		var list []api.Version
		known := e.knownVersions(reference)
		for _, decision := range decisionsOf(e.track(reference)) {
			// The command may name the decision's digest under any tag that the lock knows for it.
			v := decision.Version
			if i := slices.IndexFunc(known, func(other api.Version) bool { return other.Digest == v.Digest && MatchesVersion(cmd.Version, other) }); i >= 0 {
				v = known[i]
			}
			list = append(list, v)
		}
		return list
	})
	return e, t, err
}
