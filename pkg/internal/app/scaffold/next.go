package scaffold

import (
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// Step is some commands, and what they are for.
type Step struct {
	Purpose  string
	Commands []string
}

// Next returns what to run once the files are written, from the same working directory.
func (p *Plan) Next() []Step {
	// Only in git does a command find the Platform above its PATH.
	folder, config := p.target, ""
	if !p.tree.inGit || p.tree.platform != nil && !slices.Contains([]string{"platform.yaml", "platform.yml"}, p.tree.platform.Origin.File) {
		folder = p.tree.root
	}
	if len(p.tree.configs) > 0 {
		config = " --config " + p.name
	}
	where := ""
	if shown := source.Display(folder); strings.HasPrefix(shown, "-") {
		where = " " + escape.ShellWord("./"+shown)
	} else if shown != "." {
		where = " " + escape.ShellWord(shown)
	}
	var pins, unpins []string
	for _, environment := range []string{"dev", "prod"} {
		for _, a := range p.artifacts {
			adopted := p.options.From != ""
			// An artifact that stays at its tag needs a pin only to get past the gates.
			moves := a.Rule.Strategy != "" || a.running != a.Tag
			if a.running != "" && (environment == "dev" && moves || environment == "prod" && adopted) {
				flags := where + config + " --env " + environment + " --artifact " + a.Reference
				pins = append(pins, "keelson pin"+flags+" --version "+a.running+" --reason adopted")
				unpins = append(unpins, "keelson unpin"+flags)
			}
		}
	}
	steps := []Step{{"Next, find the versions:", []string{"keelson update" + where}}}
	if len(pins) > 0 {
		steps = append(steps, Step{"Keep what runs today. Without the pins, dev takes the highest tag, and prod waits at its gates:", pins})
	}
	steps = append(steps, Step{"See the result:", []string{"keelson check" + where, "keelson render" + where, "keelson status" + where}})
	if len(pins) > 0 {
		steps = append(steps, Step{"Once that is published, let new versions in:", unpins})
	}
	return steps
}
