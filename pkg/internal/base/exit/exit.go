// Package exit holds the exit codes of the command and the functions.
package exit

import "errors"

// Scripts rely on these.
const (
	Done       = 0
	Difference = 1 // check found one
	Refused    = 2 // bad input or usage, or a guard
	Outside    = 3 // a registry, git remote or cluster failed
)

// ErrReported ends a command whose findings have already said why.
var ErrReported = errors.New("see the errors above")

// Failure marks an error as one of a registry, git remote or cluster. It returns
// nil for nil.
func Failure(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// Of returns the exit code for an error that is not nil.
func Of(err error) int {
	if errors.As(err, new(failure)) {
		return Outside
	}
	return Refused
}
