package kptfile

import (
	"debug/buildinfo"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/shlex"
	"github.com/spf13/pflag"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

const (
	module = "github.com/keelson-fn/keelson/"
	// imageFolder is what the path of our images ends in, also in a mirror.
	imageFolder = "keelson-fn"
)

// step is a step of the pipeline, with what runs it.
type step struct {
	*entry
	// name and function are set for one of Keelson's own functions.
	name     string
	function Function
	// command is the command line of an exec step.
	command []string
}

func (s step) String() string { return s.Exec + s.Image }

// identify finds out what runs an entry. It reports an entry that the command cannot, or may not, run.
func (r Runner) identify(written *entry, findings *api.Findings) step {
	s, now := step{entry: written}, time.Now()
	if s.Image != "" {
		repository, _, _ := strings.Cut(s.Image, "@")
		if path.Base(path.Dir(repository)) != imageFolder {
			findings.Errorf(s.Origin, "%s is not one of Keelson's functions, and the command runs no containers; run kpt fn render, or name the function by exec", s)
			return s
		}
		s.name, _, _ = strings.Cut(path.Base(repository), ":")
	} else {
		var err error
		if s.command, err = shlex.Split(s.Exec); err != nil || len(s.command) == 0 {
			findings.Errorf(s.Origin.At("exec"), "this is no command line; close its quotes")
			return s
		}
		s.command[0] = r.locate(s.command[0])
		s.name, now = ownFunction(s.command, now)
		if s.name == "" {
			if !r.AllowExec {
				findings.Errorf(s.Origin, "%s is not one of Keelson's functions, and no step is skipped; pass --allow-exec to run that program, or run kpt fn render --allow-exec", s)
			}
			return s
		}
	}
	functions := r.Functions(now)
	var known bool
	if s.function, known = functions[s.name]; !known {
		findings.Errorf(s.Origin, "there is no function %q; %s", s.name, names.Suggest(s.name, slices.Sorted(maps.Keys(functions))))
	}
	return s
}

// locate finds a program's relative path. kpt starts from the folder that it is run in,
// which is usually the source tree's root, so that is tried before the working directory.
func (r Runner) locate(program string) string {
	if filepath.Base(program) == program || filepath.IsAbs(program) {
		return program
	}
	inTree := filepath.Join(r.Folder, program)
	if _, err := os.Stat(inTree); err == nil {
		program = inTree
	}
	if absolute, err := filepath.Abs(program); err == nil {
		return absolute
	}
	return program
}

// ownFunction returns which of Keelson's functions a command line runs, or "", and the time that its --now gives.
func ownFunction(command []string, now time.Time) (string, time.Time) {
	program, args := strings.TrimSuffix(filepath.Base(command[0]), ".exe"), command[1:]
	if program != "keelson" {
		// By its name alone, a program called verify or expand could be anyone's.
		built := builtFrom(command[0])
		if name, ok := strings.CutPrefix(built, module+"functions/"); ok && len(args) == 0 {
			return name, now
		}
		if built != module+"cmd/keelson" {
			return "", now
		}
	}
	flags := pflag.NewFlagSet("fn", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.TimeVar(&now, "now", now, []string{time.RFC3339}, "")
	if flags.Parse(args) != nil || flags.NArg() != 2 || flags.Arg(0) != "fn" {
		return "", now
	}
	return flags.Arg(1), now
}

// builtFrom returns the package that a Go program was built from, without running it.
func builtFrom(program string) string {
	file, err := exec.LookPath(program)
	if err != nil {
		return ""
	}
	info, err := buildinfo.ReadFile(file)
	if err != nil {
		return ""
	}
	return info.Path
}
