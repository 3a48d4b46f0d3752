// Package finding sorts findings and words them, for the command and the functions alike.
package finding

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
)

// Sorted returns the findings in the order of their files and lines, each once.
func Sorted(findings api.Findings) api.Findings {
	sorted := slices.Clone(findings)
	slices.SortFunc(sorted, func(a, b api.Finding) int {
		return cmp.Or(
			cmp.Compare(a.Origin.File, b.Origin.File), cmp.Compare(a.Origin.Line, b.Origin.Line),
			cmp.Compare(a.Origin.Field, b.Origin.Field), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(sorted)
}

// Line returns "file:line: severity: field: message", without the parts that are not known.
func Line(f api.Finding) string {
	place, severity := f.Origin.File, string(f.Severity)
	if f.Origin.Line > 0 {
		place += ":" + strconv.Itoa(f.Origin.Line)
	}
	if f.Severity == api.Note {
		severity = "note"
	}
	parts := slices.DeleteFunc([]string{place, severity, f.Origin.Field, f.Message}, func(s string) bool { return s == "" })
	return escape.OneLine(strings.Join(parts, ": "))
}
