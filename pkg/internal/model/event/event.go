// Package event has the types in which a job tells what has happened to a config.
//
// The command's text, the JSON log, commit messages and webhook messages are all
// views of these values. Code that needs a fact reads a field, never a sentence.
package event

import (
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
)

// Event is one thing that has happened in an environment, or that waits to happen.
type Event interface {
	// About says which environment of which config the event concerns.
	About() Scope
	// String words the event for a reader who knows the config.
	String() string
}

// Scope names one environment of one config.
type Scope struct{ Config, Environment string }

// About makes each event that embeds a Scope tell it.
func (s Scope) About() Scope { return s }

// Version is one version of one artifact.
type Version struct {
	Reference string
	api.Version
	// Name is what a person would pass as --version: the tag, with as much of
	// the digest as tells it from other versions of that tag.
	Name string
}

// String returns the reference and the name, as "web 1.4.0".
func (v Version) String() string { return v.Reference + " " + v.Name }

func join(versions []Version, separator string) string {
	words := make([]string, len(versions))
	for i, v := range versions {
		words[i] = v.String()
	}
	return strings.Join(words, separator)
}

// Attribution words who decided and why, as " by NAME: REASON". It leaves out a part that is empty.
func Attribution(by, reason string) string {
	if by != "" {
		by = " by " + by
	}
	return by + Because(reason)
}

// Because words a reason for the end of a sentence, as ": REASON", or returns "" for no reason.
func Because(reason string) string {
	if reason == "" {
		return ""
	}
	return ": " + reason
}
