// Package escape keeps users' text as text: on a terminal, in a CI log, in Markdown and in a shell command.
package escape

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// GitHub Actions obeys ::name after any indentation, and ##[name] anywhere in a
// line, as Azure Pipelines and TeamCity do their forms.
var (
	commandAtStart  = regexp.MustCompile(`^([\s\p{Z}]*):(:[A-Za-z])`)
	commandAnywhere = strings.NewReplacer("##[", `#\u0023[`, "##vso[", `#\u0023vso[`, "##teamcity[", `#\u0023teamcity[`)
)

// OneLine escapes line breaks and control codes, so that text from a file or a
// server can neither drive a terminal nor start a line of its own. It also
// breaks up what a CI runner would take for a command.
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

// Lines is OneLine for text whose line breaks and tabs are meant.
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
