// Package app has the command's use cases, one to a file. Each takes plain values and
// returns typed results; flags and printing are in pkg/cli.
//
// Every use case that changes a lock or the output is one job, in job.go:
//
//	read → change the locks → render → guard → store
//
// The use cases differ in what they plug into it: a place to read (source.go), a change
// (change.go), and a destination for the output (folder.go or repository.go).
// The locks go to a [lockstore.Store].
package app
