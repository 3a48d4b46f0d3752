package app

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
)

// The trailers of a commit to the output. Later runs read them, so they are a format.
const (
	trailerTree   = "Keelson-Tree"
	trailerConfig = "Keelson-Config" // once for each that the commit vouches for
	trailerCommit = "Source-Commit"
	trailerDate   = "Source-Date"
	everyConfig   = "*"
)

// message joins paragraphs of lines. No text can start a line of its own, so
// none can pass for a trailer.
func message(paragraphs ...[]string) string {
	var text []string
	for _, lines := range paragraphs {
		if len(lines) == 0 {
			continue
		}
		lines = slices.Clone(lines)
		for i := range lines {
			lines[i] = escape.OneLine(lines[i])
		}
		text = append(text, strings.Join(lines, "\n"))
	}
	return strings.Join(text, "\n\n") + "\n"
}

// headline returns the subject and body for some lines of news.
func headline(lines []string, otherwise string) (subject, body []string) {
	switch len(lines) {
	case 0:
		return []string{otherwise}, nil
	case 1:
		return lines, nil
	}
	return []string{fmt.Sprintf("%s (and %d more)", lines[0], len(lines)-1)}, lines
}

func lockMessage(news []string) string {
	subject, body := headline(news, "Update the delivery locks")
	return message(subject, body, []string{"Keelson: locks"})
}

// outputMessage says what moves where, and records from which source.
func (a *attempt) outputMessage() string {
	r, configs, lines := a.revision, changedConfigs(a.Plan), a.Moves()
	if a.tree.LocksInOutput() {
		lines = Union(lines, a.News)
	}
	otherwise := "Update the delivery locks"
	switch {
	case len(configs) > 3:
		otherwise = fmt.Sprintf("Render %d configs", len(configs))
	case len(configs) > 0:
		otherwise = "Render " + strings.Join(configs, ", ")
	case a.output.Base != "":
		otherwise = "Bring " + a.output.Branch + " up to date with " + a.output.Base
	}
	subject, body := headline(lines, otherwise)
	trailers := []string{trailerTree + ": " + r.tree.Shared.Platform.Name}
	if a.tree.Selection == krmfile.Everything && a.tree.Only == nil && a.everyPlace() {
		configs = []string{everyConfig}
	}
	for _, config := range configs {
		trailers = append(trailers, trailerConfig+": "+config)
	}
	if r.commit != "" {
		trailers = append(trailers, trailerCommit+": "+r.commit, trailerDate+": "+r.time.UTC().Format(time.RFC3339))
	}
	return message(subject, body, trailers)
}

// publication is what the trailers of one message record.
type publication struct {
	configs []string
	commit  string
	time    time.Time
}

// publications returns what a commit message records of a source tree. A squash
// merge holds several messages, in an order and indentation of its own.
func publications(message, tree string) []publication {
	var found []publication
	var p *publication // nil outside the tree's trailers
	for line := range strings.Lines(message) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); {
		case key == trailerTree && value == tree:
			p = &publication{}
		case p == nil:
		case key == trailerConfig:
			p.configs = append(p.configs, value)
		case key == trailerCommit:
			p.commit = value
		case key == trailerDate && p.commit != "":
			_ = p.time.UnmarshalText([]byte(value)) // a damaged date counts as long ago
			found, p = append(found, *p), nil
		default:
			p = nil
		}
	}
	return found
}

// covered returns those of the configs that it published.
func (p publication) covered(configs map[string]bool) []string {
	if slices.Contains(p.configs, everyConfig) {
		return slices.Collect(maps.Keys(configs))
	}
	return slices.DeleteFunc(slices.Clone(p.configs), func(config string) bool { return !configs[config] })
}
