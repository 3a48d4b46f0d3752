package main

import (
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/keelson-fn/keelson/internal/testbed"
	"github.com/keelson-fn/keelson/pkg/cli"
)

//go:embed source
var sourceFiles embed.FS

// session is what the demo runs on: a registry, a source repository with a clone, and an
// output repository. After the first error, which stays in err, its methods do nothing.
type session struct {
	out            io.Writer
	registry       *testbed.Registry
	source, output *testbed.Repo
	commitsShown   int
	err            error
}

func newSession(dir string, out io.Writer) (s *session, err error) {
	s = &session{out: out}
	host := &testbed.Git{Root: dir} // not started: the repositories are used by their paths
	if s.source, err = host.CreateRepo("apps"); err != nil {
		return nil, err
	}
	if s.output, err = host.CreateRepo("fleet"); err != nil {
		return nil, err
	}
	if s.registry, err = testbed.StartRegistry(); err != nil {
		return nil, err
	}
	if err := s.enterSource(filepath.Join(dir, "clone")); err != nil {
		s.registry.Close()
		return nil, err
	}
	return s, nil
}

// enterSource commits the configs, and makes a clone the working directory.
func (s *session) enterSource(clone string) error {
	variables := map[string]string{"REGISTRY": s.registry.Host, "OUTPUT": s.output.Dir}
	files := map[string]string{}
	for _, name := range []string{"platform.yaml", "delivery.yaml"} {
		text, err := sourceFiles.ReadFile("source/" + name)
		if err != nil {
			return err
		}
		files[name] = os.Expand(string(text), func(name string) string { return variables[name] })
	}
	if _, err := s.source.Commit("main", files); err != nil {
		return err
	}
	if _, err := s.source.Git("clone", ".", clone); err != nil {
		return err
	}
	return os.Chdir(clone)
}

// printLines writes each line of text with a prefix.
func (s *session) printLines(prefix, text string) {
	for line := range strings.Lines(text) {
		if s.err == nil {
			fmt.Fprintln(s.out, strings.TrimRight(prefix+line, " \n"))
		}
	}
}

// explain prints a comment that introduces the next commands.
func (s *session) explain(lines ...string) {
	s.printLines("", "\n")
	s.printLines("# ", strings.Join(lines, "\n"))
}

func (s *session) push(tag string) {
	if s.err == nil {
		s.printLines("$ ", "docker push acme/shop:"+tag)
		_, s.err = s.registry.Push("acme/shop", tag, tag)
	}
}

// keelson runs a command in the clone, and shows it with its output and the commits that it made.
func (s *session) keelson(args ...string) {
	shown := "keelson"
	for _, arg := range args {
		if strings.Contains(arg, " ") {
			arg = strconv.Quote(arg)
		}
		shown += " " + arg
	}
	s.printLines("$ ", shown)
	s.printLines("  ", s.run(args...))
	s.showNewCommits()
}

// reconcile runs a cycle, and shows the messages of its log.
func (s *session) reconcile() {
	s.printLines("$ ", "keelson reconcile --no-observe --source "+filepath.Base(s.source.Dir))
	for line := range strings.Lines(s.run("reconcile", "--no-observe", "--source", s.source.Dir)) {
		var entry struct{ Msg, Event string }
		if s.err = json.Unmarshal([]byte(line), &entry); s.err != nil {
			return
		}
		if entry.Event != "published" { // showNewCommits shows what was published.
			s.printLines("  ", entry.Msg)
		}
	}
	s.showNewCommits()
}

func (s *session) run(args ...string) string {
	if s.err != nil {
		return ""
	}
	var output strings.Builder
	if code := cli.Main(args, strings.NewReader(""), &output, &output); code != 0 {
		s.err = fmt.Errorf("keelson %s ended with %d:\n%s", args[0], code, &output)
		return ""
	}
	return output.String()
}

// showNewCommits prints the output repository's commits that have not been shown yet.
func (s *session) showNewCommits() {
	for i, line := range s.gitInOutput("log", "--reverse", "--format=%h %s", "main") {
		if i == s.commitsShown {
			s.printLines("  [fleet.git] ", line)
			s.commitsShown++
		}
	}
}

// showImages prints the image that each environment deploys.
func (s *session) showImages() {
	for _, line := range s.gitInOutput("grep", "--only-matching", "acme/shop:[^ ]*", "main", "--", "environments/*/deploy/*") {
		s.printLines("  ", strings.Replace(strings.TrimPrefix(line, "main:"), ":", "\n  ", 1))
	}
}

// gitInOutput returns the lines that git prints in the output repository.
func (s *session) gitInOutput(args ...string) []string {
	if s.err != nil {
		return nil
	}
	var text string
	text, s.err = s.output.Git(args...)
	return strings.Split(text, "\n")
}
