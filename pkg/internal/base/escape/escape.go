// Package escape keeps text from being read as a command or as markup: on a terminal, in a CI
// log, in JSON output, in Markdown and in a shell.
package escape

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// CI runners take commands from a job's log. GitHub Actions obeys ::name at the start of a line,
// after any indentation, and ##[name] anywhere. Azure Pipelines obeys ##vso[ and TeamCity
// ##teamcity[ anywhere in a line.
var (
	commandAtStart  = regexp.MustCompile(`^([\s\p{Z}]*):(:[A-Za-z])`)
	commandAnywhere = strings.NewReplacer("##[", `#\u0023[`, "##vso[", `#\u0023vso[`, "##teamcity[", `#\u0023teamcity[`)
)

// OneLine escapes line breaks and control codes, so that text from a file or a server can
// neither control a terminal nor start a new line. It also escapes anything that a CI runner
// would take for a command.
func OneLine(text string) string {
	if strings.Contains(text, "::") {
		text = commandAtStart.ReplaceAllString(text, `$1\u003a$2`)
	}
	var b strings.Builder
	for _, r := range commandAnywhere.Replace(text) {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// Lines is like OneLine, but keeps line breaks and tabs.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		cells := strings.Split(line, "\t")
		for j := range cells {
			cells[j] = OneLine(cells[j])
		}
		lines[i] = strings.Join(cells, "\t")
	}
	return strings.Join(lines, "\n")
}
