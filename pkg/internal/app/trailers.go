package app

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
)

// The trailers of a commit to the output. Later runs read them, so they are a format.
const (
	trailerTree   = "Keelson-Tree"
	trailerConfig = "Keelson-Config" // once for each config that the commit publishes
	trailerCommit = "Source-Commit"
	trailerDate   = "Source-Date"
	everyConfig   = "*"
)

// trailers record which configs a commit to the output publishes, and from which source commit.
func (r *repository) trailers(configs []string) []string {
	lines := []string{trailerTree + ": " + r.attempt.tree.Shared.Platform.Name}
	if r.attempt.tree.Selection == krmfile.Everything && r.attempt.tree.Only == nil && r.attempt.job.render.Scope.HasEveryPlace() {
		configs = []string{everyConfig}
	}
	for _, config := range configs {
		lines = append(lines, trailerConfig+": "+config)
	}
	if from := r.attempt.revision; from.commit != "" {
		lines = append(lines, trailerCommit+": "+from.commit, trailerDate+": "+from.time.UTC().Format(time.RFC3339))
	}
	return lines
}

// publication is what the trailers of one message record.
type publication struct {
	configs []string
	// commit and time are those of the source commit.
	commit string
	time   time.Time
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
			found = append(found, *p)
			p = nil
		default:
			p = nil
		}
	}
	return found
}

// covered returns which of some configs the publication has published.
func (p publication) covered(configs map[string]bool) []string {
	if slices.Contains(p.configs, everyConfig) {
		return slices.Collect(maps.Keys(configs))
	}
	return slices.DeleteFunc(slices.Clone(p.configs), func(config string) bool { return !configs[config] })
}
