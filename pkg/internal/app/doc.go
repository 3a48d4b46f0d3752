// Package app takes a source tree to its output repository.
//
// A [Job] reads the source, lets a [Change] edit the locks, renders, pushes the
// locks and then pushes the output. Every push is a compare-and-swap. After
// losing one the whole job starts again, so that nothing is ever decided from
// stale state; and since the output is a function of the source and the locks,
// the next run completes whatever a crash left undone.
package app
