package schema

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

var versionSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v[1-9]\d*((alpha|beta)[1-9]\d*)?$`) })

// SplitAPIVersion returns the parts of an apiVersion. The core group is "".
func SplitAPIVersion(apiVersion string) (group, version string) {
	if group, version, ok := strings.Cut(apiVersion, "/"); ok {
		return group, version
	}
	return "", apiVersion
}

// Misspelt looks for a typo in an apiVersion and kind that Embedded does not know, and returns
// the field at fault and a message. Both are empty if a cluster may well serve the kind, because
// it belongs to an add-on, or to an older or newer Kubernetes or Flux.
func Misspelt(apiVersion, kind string) (field, message string) {
	group, version := SplitAPIVersion(apiVersion)
	var groupKinds []string  // the known kinds of this group
	var versions []string    // the versions in which this group has the kind
	var apiVersions []string // the apiVersions that have the kind, in any group
	for _, known := range slices.Concat(kubernetes.index().kinds, flux.index().kinds) {
		g, v := SplitAPIVersion(known.apiVersion)
		if g == group {
			groupKinds = append(groupKinds, known.kind)
		}
		if known.kind == kind {
			if g == group {
				versions = append(versions, v)
			}
			apiVersions = append(apiVersions, known.apiVersion)
		}
	}
	suggestAPIVersion := func(meant string) (field, message string) {
		return "apiVersion", fmt.Sprintf("%s has no %s; did you mean %q?", apiVersion, kind, meant)
	}
	switch {
	case versions != nil:
		// Alpha and beta versions come and go, and a first stable one may follow them.
		stable := slices.DeleteFunc(slices.Clone(versions), isPrerelease)
		if versionSyntax().MatchString(version) && (isPrerelease(version) || len(stable) == 0) {
			return "", ""
		}
		meant := versions[len(versions)-1]
		if len(stable) > 0 {
			meant = stable[len(stable)-1]
		}
		return suggestAPIVersion(strings.TrimPrefix(group+"/"+meant, "/"))
	case apiVersions != nil && (groupKinds != nil || !strings.Contains(group, ".")): // A CRD's group has a dot.
		return suggestAPIVersion(apiVersions[0])
	case groupKinds != nil:
		if meant := names.Closest(kind, groupKinds); meant != "" {
			return "kind", fmt.Sprintf("%s has no %s; did you mean %q?", apiVersion, kind, meant)
		}
	case !strings.HasSuffix(group, ".x-k8s.io"): // Add-ons use x-k8s.io, which would look like a typo for k8s.io.
		if meant := names.Closest(apiVersion, apiVersions); meant != "" {
			return suggestAPIVersion(meant)
		}
	}
	return "", ""
}

// isPrerelease reports whether a version is an alpha or a beta. Both words have an "a", and a stable version has none.
func isPrerelease(version string) bool { return strings.Contains(version, "a") }
