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

// Split returns the parts of an apiVersion. The core group is "".
func Split(apiVersion string) (group, version string) {
	if group, version, ok := strings.Cut(apiVersion, "/"); ok {
		return group, version
	}
	return "", apiVersion
}

// Misspelt looks for a slip in a kind that Embedded does not know, and returns
// the field and a message. Both are empty for what a cluster may well serve: an
// add-on's kind, or one of an older or newer release.
func Misspelt(apiVersion, kind string) (field, message string) {
	group, version := Split(apiVersion)
	var siblings, versions, homes []string // the group's kinds; the kind's versions in the group; its apiVersions anywhere
	for _, known := range slices.Concat(kubernetes.index().kinds, flux.index().kinds) {
		g, v := Split(known.apiVersion)
		if g == group {
			siblings = append(siblings, known.kind)
		}
		if known.kind == kind {
			if g == group {
				versions = append(versions, v)
			}
			homes = append(homes, known.apiVersion)
		}
	}
	instead := func(home string) (string, string) {
		return "apiVersion", fmt.Sprintf("%s has no %s; did you mean %q?", apiVersion, kind, home)
	}
	switch {
	case versions != nil:
		// Alpha and beta versions come and go, and a first stable one may follow them.
		stable := slices.DeleteFunc(slices.Clone(versions), prerelease)
		if versionSyntax().MatchString(version) && (prerelease(version) || len(stable) == 0) {
			return "", ""
		}
		meant := versions[len(versions)-1]
		if len(stable) > 0 {
			meant = stable[len(stable)-1]
		}
		return instead(strings.TrimPrefix(group+"/"+meant, "/"))
	case homes != nil && (siblings != nil || !strings.Contains(group, ".")): // A CRD's group has a dot.
		return instead(homes[0])
	case siblings != nil:
		if meant := names.Closest(kind, siblings); meant != "" {
			return "kind", fmt.Sprintf("%s has no %s; did you mean %q?", apiVersion, kind, meant)
		}
	case !strings.HasSuffix(group, ".x-k8s.io"): // Add-ons live there, two letters from Kubernetes' own.
		if meant := names.Closest(apiVersion, homes); meant != "" {
			return instead(meant)
		}
	}
	return "", ""
}

func prerelease(version string) bool { return strings.Contains(version, "a") }
