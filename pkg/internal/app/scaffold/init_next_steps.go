package scaffold

import (
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// Step is a group of commands for the user to run, with their purpose.
type Step struct {
	Purpose  string
	Commands []string
}

// Next returns what to run once the files are written, from the same working directory.
func (p *Plan) Next() []Step {
	// A command finds the Platform above its PATH only in git, and only under the
	// usual file names. Otherwise PATH must be the root of the source tree.
	folder := p.target
	unusualFile := p.tree.platform != nil && !slices.Contains([]string{"platform.yaml", "platform.yml"}, p.tree.platform.Origin.File)
	if !p.tree.inGit || unusualFile {
		folder = p.tree.root
	}
	configFlag := ""
	if len(p.tree.configs) > 0 {
		configFlag = " --config " + p.name
	}
	pathArg := ""
	if shown := source.Display(folder); strings.HasPrefix(shown, "-") {
		pathArg = " " + escape.ShellWord("./"+shown)
	} else if shown != "." {
		pathArg = " " + escape.ShellWord(shown)
	}
	adopted := p.options.From != ""
	var pins, unpins []string
	for _, environment := range []string{"dev", "prod"} {
		for _, a := range p.artifacts {
			// An artifact that stays at its tag needs a pin only to get past the gates.
			moves := a.Rule.Strategy != "" || a.running != a.Tag
			if a.running != "" && (environment == "dev" && moves || environment == "prod" && adopted) {
				flags := pathArg + configFlag + " --env " + environment + " --artifact " + a.Reference
				pins = append(pins, "keelson pin"+flags+" --version "+a.running+" --reason adopted")
				unpins = append(unpins, "keelson unpin"+flags)
			}
		}
	}
	steps := []Step{{"Next, find the versions:", []string{"keelson update" + pathArg}}}
	if len(pins) > 0 {
		steps = append(steps, Step{"Keep what runs today. Without the pins, dev takes the highest tag, and prod waits at its gates:", pins})
	}
	steps = append(steps, Step{"See the result:", []string{"keelson check" + pathArg, "keelson render" + pathArg, "keelson status" + pathArg}})
	if len(pins) > 0 {
		steps = append(steps, Step{"Once that is published, let new versions in:", unpins})
	}
	return steps
}
