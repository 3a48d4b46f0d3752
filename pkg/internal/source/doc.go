// Package source reads a source tree: its Platform and credentials, and each
// delivery config with its lock.
//
// [Locate] finds the tree that a path belongs to, and [Read] loads it from
// files. Under a KRM host, [Assemble] builds it from the function's input.
// Either parses at once only what all configs share; see [Tree] for the rest.
package source
