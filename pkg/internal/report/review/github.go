// Package review words the result of check for a pull request.
package review

import (
	"fmt"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/model/finding"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/output"
)

// Review is the result of a check.
type Review struct {
	Plan *output.Plan
	// Compared is set if there was an output, and Preview if a difference is no fault.
	Compared, Preview bool
	// Path turns a file of the source tree into one of its repository.
	Path func(file string) string
}

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// GitHub returns workflow commands that annotate the source, followed by the diff.
func (r Review) GitHub() string {
	var out strings.Builder
	annotate := func(severity api.Severity, at api.Origin, text string) {
		fmt.Fprint(&out, "::", map[api.Severity]string{api.Error: "error", api.Warning: "warning", api.Note: "notice"}[severity])
		if at.File != "" {
			fmt.Fprint(&out, " file=", escapeProperty.Replace(escape.OneLine(r.Path(at.File))))
		}
		if at.File != "" && at.Line > 0 {
			fmt.Fprint(&out, ",line=", at.Line)
		}
		fmt.Fprint(&out, "::", escapeData.Replace(escape.OneLine(text)), "\n")
	}
	for _, f := range finding.Sorted(r.Plan.Findings) {
		annotate(f.Severity, f.Origin, strings.TrimPrefix(f.Origin.Field+": "+f.Message, ": "))
	}
	for _, e := range r.environments() {
		severity := api.Error
		if r.Preview {
			severity = api.Note
		}
		data := e.changes[0].New
		if data == nil {
			data = e.changes[0].Old
		}
		header, _ := krmfile.ReadHeader(data)
		annotate(severity, api.Origin{File: header.File}, fmt.Sprintf("the output of %s/%s differs from a fresh render: %s", e.config, e.name, e.files()))
	}
	if diff := escape.Lines(output.Diff(r.Plan.Changes)); diff != "" {
		// A manifest may hold lines that look like commands. It cannot hold its own hash.
		token := "keelson-" + names.Digest(diff) + names.Digest(diff+"2") + names.Digest(diff+"3")
		fmt.Fprintf(&out, "::stop-commands::%s\n%s::%s::\n", token, diff, token)
	}
	return out.String()
}
