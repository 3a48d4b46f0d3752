package promotion

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
)

// Command is someone's command, as they typed it. Environment, Artifact and
// Version may be "" where only one value makes sense.
type Command struct {
	Environment string
	Artifact    string
	// Version is TAG, or TAG@DIGEST with at least the start of the digest.
	Version    string
	By, Reason string
}

// target is a version of an artifact.
type target struct {
	reference string
	version   api.Version
}

func (d *Round) word(r Command, v api.Version) api.Decision {
	return api.Decision{Version: v, By: r.By, At: d.now, Reason: r.Reason}
}

// environmentOf returns the request's environment. Without one, it is the only
// one that fits.
func (d *Round) environmentOf(r Command, fits func(environment) bool) (environment, error) {
	var choices, fitting []string
	for _, e := range d.environments() {
		if choices = append(choices, e.Name); fits(e) {
			fitting = append(fitting, e.Name)
		}
	}
	switch {
	case slices.Contains(choices, r.Environment):
		return d.environment(r.Environment), nil
	case d.lock.Previews[r.Environment] != nil:
		return environment{}, fmt.Errorf("%s is a preview, which only follows its branch; push to %s, or delete that", r.Environment, d.lock.Previews[r.Environment].Head.Tag)
	case r.Environment != "":
		return environment{}, fmt.Errorf("%s has no environment %q; %s", d.config.Name, r.Environment, names.Suggest(r.Environment, choices))
	case len(choices) == 1:
		return d.environment(choices[0]), nil
	case len(fitting) == 1:
		return d.environment(fitting[0]), nil
	}
	return environment{}, fmt.Errorf("say which environment with --env; %s", names.Suggest("", choices))
}

// referencesOf returns the request's artifact, or all that the environment uses.
func (e environment) referencesOf(r Command) ([]string, error) {
	var references []string
	for _, a := range e.Artifacts {
		references = append(references, a.Reference)
	}
	if r.Artifact == "" {
		return references, nil
	}
	if !slices.Contains(references, r.Artifact) {
		return nil, fmt.Errorf("%s uses no artifact %q; %s", e.Name, r.Artifact, names.Suggest(r.Artifact, references))
	}
	return []string{r.Artifact}, nil
}

// Matches reports whether text, as Command.Version, means a version.
func Matches(text string, v api.Version) bool {
	if text == v.Tag {
		return true
	}
	digest, ok := strings.CutPrefix(text, v.Tag+"@")
	_, hex, _ := strings.Cut(v.Digest, ":")
	const shortest = 7 // as git abbreviates
	return ok && len(digest[strings.IndexByte(digest, ':')+1:]) >= shortest && (strings.HasPrefix(v.Digest, digest) || strings.HasPrefix(hex, digest))
}

// targets returns what a request may mean among the versions that list gives for each artifact.
func (e environment) targets(r Command, list func(reference string) []api.Version) (matching, choices []target, err error) {
	references, err := e.referencesOf(r)
	for _, reference := range references {
		for _, v := range list(reference) {
			if choices = append(choices, target{reference, v}); r.Version == "" || Matches(r.Version, v) {
				matching = append(matching, target{reference, v})
			}
		}
	}
	return matching, choices, err
}

// choose is targets for a request that must mean exactly one. what completes
// "there is no version …".
func (e environment) choose(r Command, what string, list func(reference string) []api.Version) (target, error) {
	matching, choices, err := e.targets(r, list)
	switch {
	case err != nil:
		return target{}, err
	case len(matching) == 1:
		return matching[0], nil
	case len(matching) > 1:
		return target{}, fmt.Errorf("that could mean several versions, so say which; choose from: %s", e.flags(matching))
	case len(choices) == 0:
		return target{}, fmt.Errorf("there is no version %s", what)
	}
	return target{}, fmt.Errorf("there is no version %q %s; choose from: %s", r.Version, what, e.flags(choices))
}

// flags words targets as they would be typed, with whole digests where the tag is not enough.
func (e environment) flags(targets []target) string {
	var list []string
	for _, t := range targets {
		text := "--version " + t.version.Tag
		twin := slices.ContainsFunc(targets, func(o target) bool { return o.reference == t.reference && o.version.Tag == t.version.Tag && o != t })
		if twin || e.name(t.reference, t.version) != t.version.Tag {
			text = "--version " + t.version.String()
		}
		if len(e.Artifacts) > 1 {
			text = "--artifact " + t.reference + " " + text
		}
		list = append(list, text)
	}
	return strings.Join(list, ", ")
}

const inTheLock = "in the lock (keelson update looks for new ones)"

func (d *Round) known(reference string) []api.Version {
	var list []api.Version
	if a := d.lock.Artifacts[reference]; a != nil {
		for _, r := range a.Versions {
			list = append(list, r.Version)
		}
	}
	return list
}

// knownOrCurrent chooses the version that the request names, or else the current one.
func (e environment) knownOrCurrent(r Command) (target, error) {
	if r.Version != "" {
		return e.choose(r, inTheLock, e.known)
	}
	return e.choose(r, "running in "+e.Name+"; name one with --version", e.currentVersion)
}

func (e environment) currentVersion(reference string) []api.Version {
	if run := e.track(reference).Current; run != nil {
		return []api.Version{run.Version}
	}
	return nil
}

func (e environment) describeTarget(t target) string {
	return t.reference + " " + e.name(t.reference, t.version)
}

// decided returns the event for a command that was carried out on some versions.
func (e environment) decided(action event.Action, r Command, targets ...target) event.Decision {
	decision := event.Decision{Scope: e.scope(), Action: action, By: r.By, Reason: r.Reason}
	for _, t := range targets {
		decision.Versions = append(decision.Versions, event.Version{Reference: t.reference, Version: t.version, Name: e.name(t.reference, t.version)})
	}
	return decision
}
