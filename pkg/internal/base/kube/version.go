package kube

import (
	"strconv"
	"strings"
)

// newestMinor is the version of Kubernetes that is assumed where the Platform names none.
const newestMinor = 34

// Minor returns the x of a version 1.x that the Platform's parser has accepted.
func Minor(version string) int {
	_, rest, _ := strings.Cut(version, ".")
	text, _, _ := strings.Cut(rest, ".")
	if minor, err := strconv.Atoi(text); err == nil {
		return minor
	}
	return newestMinor
}
