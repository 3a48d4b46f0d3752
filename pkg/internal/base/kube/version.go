package kube

import (
	"strconv"
	"strings"
)

// newestMinor is the minor version of Kubernetes that is assumed if the Platform names none.
const newestMinor = 34

// MinorVersion returns the minor number of a Kubernetes version from the Platform, such as 31 for
// 1.31.2. The Platform's parser has checked the version already. An empty one gives
// newestMinor.
func MinorVersion(version string) int {
	_, rest, _ := strings.Cut(version, ".")
	text, _, _ := strings.Cut(rest, ".")
	if minor, err := strconv.Atoi(text); err == nil {
		return minor
	}
	return newestMinor
}
