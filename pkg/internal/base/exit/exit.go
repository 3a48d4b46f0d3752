// Package exit holds the exit codes of the command and the functions.
package exit

import "errors"

// Users' scripts rely on these exit codes, so they must not change.
const (
	Done       = 0
	Difference = 1 // the check command found a difference
	Refused    = 2 // the input or usage is wrong, or a guard refused the render
	External   = 3 // a registry, git remote or cluster failed
)

// ErrReported ends a command that has already printed the findings that made it fail.
var ErrReported = errors.New("see the errors above")

// MarkExternal marks an error as caused by a registry, git remote or cluster, so that its exit code
// is External. It returns nil for nil.
func MarkExternal(err error) error {
	if err == nil {
		return nil
	}
	return outsideError{err}
}

type outsideError struct{ error }

func (e outsideError) Unwrap() error { return e.error }

// Code returns the exit code for an error that is not nil.
func Code(err error) int {
	if errors.As(err, new(outsideError)) {
		return External
	}
	return Refused
}
