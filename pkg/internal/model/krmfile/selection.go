package krmfile

import "strings"

// Selection is the part of a source tree that a run was asked for.
type Selection struct {
	// Path is a file or folder, slash-separated, from the tree's root.
	Path string
	// SingleFile is set when Path is a file in no tree. Its folder may be a home
	// folder, so only the Platform and credentials right beside it are read.
	SingleFile bool
}

// Everything selects the whole tree.
var Everything = Selection{Path: "."}

// Holds reports whether a file of the tree is selected.
func (s Selection) Holds(file string) bool {
	return s.Path == "." || file == s.Path || strings.HasPrefix(file, s.Path+"/")
}
