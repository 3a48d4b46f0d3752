// Package review formats the result of keelson check for a pull request, as a
// Markdown comment or as GitHub annotations.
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

// Review is the result of keelson check.
type Review struct {
	Plan *output.Plan
	// Compared is set if the render was compared with an existing output.
	Compared bool
	// DifferenceExpected is set if a difference from the output is expected, and so is not an error.
	DifferenceExpected bool
	// Path turns a file's path in the source tree into its path in the repository.
	Path func(file string) string
}

// GitHub's workflow commands escape their message and their properties differently.
var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

var annotationCommands = map[api.Severity]string{api.Error: "error", api.Warning: "warning", api.Note: "notice"}

// GitHub returns workflow commands that annotate the source, followed by the diff.
func (r Review) GitHub() string {
	var out strings.Builder
	annotate := func(severity api.Severity, at api.Origin, text string) {
		fmt.Fprint(&out, "::", annotationCommands[severity])
		if at.File != "" {
			fmt.Fprint(&out, " file=", escapeProperty.Replace(escape.OneLine(r.Path(at.File))))
		}
		if at.File != "" && at.Line > 0 {
			fmt.Fprint(&out, ",line=", at.Line)
		}
		fmt.Fprint(&out, "::", escapeData.Replace(escape.OneLine(text)), "\n")
	}
	for _, f := range finding.Sorted(r.Plan.Findings) {
		text := f.Message
		if f.Origin.Field != "" {
			text = f.Origin.Field + ": " + text
		}
		annotate(f.Severity, f.Origin, text)
	}
	for _, e := range r.changesByEnvironment() {
		severity := api.Error
		if r.DifferenceExpected {
			severity = api.Note
		}
		// The annotation goes on the source file that the header of a changed output file names.
		data := e.changes[0].New
		if data == nil {
			data = e.changes[0].Old
		}
		header, _ := krmfile.ReadHeader(data)
		annotate(severity, api.Origin{File: header.File}, fmt.Sprintf("the output of %s/%s differs from a fresh render: %s", e.config, e.name, e.fileCounts()))
	}
	if diff := escape.Lines(output.Diff(r.Plan.Changes)); diff != "" {
		// A manifest may hold lines that look like workflow commands, so commands are off during the diff.
		// The token that turns them on again is a hash of the diff, which the diff cannot contain.
		token := "keelson-" + names.Digest(diff) + names.Digest(diff+"2") + names.Digest(diff+"3")
		fmt.Fprintf(&out, "::stop-commands::%s\n%s::%s::\n", token, diff, token)
	}
	return out.String()
}
