package keelson_test

import (
	"go/token"
	"go/types"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// The constants are private to the packages that use them, so this reads their source.
func TestDocsStateTheLimits(t *testing.T) {
	page, err := os.ReadFile("docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	for folder, rows := range map[string]map[string]string{
		"api":                          {"maxObjects": "Objects", "maxPreviews": "Previews of one"},
		"internal/app":                 {"maxReason": "Characters in", "maxAttempts": "Of a command, while"},
		"internal/engine/resourcelist": {"maxListMiB": "Size. "},
		"internal/remote":              {"maxAttempts": "After 429", "maxTimeouts": "After a time-out", "maxReplyMiB": "Over HTTP"},
		"internal/remote/cluster":      {"maxPages": "Length, in pages"},
		"internal/remote/git":          {"maxUnpackedMiB": "To a git fetch, unpacked"},
		"internal/remote/oci": {
			"maxPages": "Pages", "maxTags": "Tags", "maxListMiB": "Size of the tags",
			"maxManifestMiB": "One manifest", "maxReferrerPages": "Length of the list of referrers",
		},
		"internal/remote/oci/cosign": {"maxSignatures": "Manifests and layers", "maxLayerMiB": "One layer"},
		"internal/remote/helmrepo":   {"maxDownloadMiB": "A Helm repository"},
		"internal/secret/seal":       {"maxSecretSize": "Sealed data"},
		"internal/kptpkg/setters":    {"maxSubstitution": "One substitution", "maxRenderDepth": "Nested `render`"},
		"internal/kptpkg/vendoring":  {"maxPackageFiles": "YAML files", "maxPackageMiB": "Their size"},
		"internal/base/escape":       {"MaxComment": "Bytes of"},
		"internal/base/node": {
			"MaxFileMiB":    "Size of a source file",
			"maxSeparators": "Lines, keys", "maxDocuments": "Documents", "maxDepth": "Levels of nesting",
			"maxAliased": "Values that aliases", "maxAliasedMiB": "Text that aliases",
		},
		"internal/base/tmpl": {
			"maxSteps": "Steps", "maxDepth": "Nested `template`", "maxSize": "The output, and",
			"maxTraffic": "All that functions", "maxNesting": "Levels within",
		},
	} {
		var code []byte
		for _, file := range glob(t, "pkg/"+folder+"/*.go") {
			if !strings.HasSuffix(file, "_test.go") {
				code = append(code, textOf(t, file)...)
			}
		}
		for name, row := range rows {
			defined := regexp.MustCompile(`\b` + name + ` += (.*)`).FindSubmatch(code)
			stated := regexp.MustCompile(`\| ` + regexp.QuoteMeta(row) + `[^|]*\| ([\d,]+)( MiB)? \|`).FindSubmatch(page)
			if defined == nil || stated == nil {
				t.Errorf("%s has no %s, or the page has no row %q", folder, name, row)
				continue
			}
			limit, _ := strconv.Atoi(strings.ReplaceAll(string(stated[1]), ",", ""))
			if stated[2] != nil && !strings.HasSuffix(name, "MiB") {
				limit <<= 20
			}
			if got, err := types.Eval(token.NewFileSet(), nil, token.NoPos, string(defined[1])); err != nil || got.Value.String() != strconv.Itoa(limit) {
				t.Errorf("%s: %s is %s, and the page says %s%s", folder, name, defined[1], stated[1], stated[2])
			}
		}
	}
}
