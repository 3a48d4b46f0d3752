package git

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// readWithProgram is readWithLibrary for the checkouts that go-git cannot read.
func (c *Checkout) readWithProgram() (map[string]string, error) {
	var err error
	if c.Head, err = c.git("rev-parse", "--verify", "--quiet", "HEAD"); err != nil {
		return nil, err
	}
	if c.Head != "" {
		out, err := c.git("rev-list", "--max-count=1", "--format=%cI", c.Head, "--")
		if err != nil {
			return nil, err
		}
		_, when, _ := strings.Cut(out, "\n")
		if c.Time, err = time.Parse(time.RFC3339, when); err != nil {
			return nil, err
		}
	}
	out, err := c.git("config", "--local", "--includes", "--null", "--get-regexp", `^remote\..*\.url$`)
	if err != nil {
		return nil, err
	}
	remotes := map[string]string{}
	for setting := range strings.SplitSeq(out, "\x00") {
		key, url, ok := strings.Cut(setting, "\n")
		if name := strings.TrimSuffix(strings.TrimPrefix(key, "remote."), ".url"); ok && remotes[name] == "" {
			remotes[name] = url
		}
	}
	return remotes, nil
}

// ancestorsWithProgram asks the git program for a commit's ancestors. It returns nil if git is not installed or lacks the commit.
func (c *Checkout) ancestorsWithProgram(from string) []string {
	// Only the raw headers name the parents at a shallow boundary. Commit messages are indented, so no line of one matches.
	out, _ := c.git("rev-list", "--header", from, "--")
	var ancestors []string
	for line := range strings.Lines(out) {
		if parent, ok := strings.CutPrefix(line, "parent "); ok {
			ancestors = append(ancestors, strings.TrimSpace(parent))
		}
	}
	return ancestors
}

// git runs the git program in the checkout and returns its output. A silent exit code 1 means "not found", and gives "".
func (c *Checkout) git(args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("git", append([]string{"--no-replace-objects"}, args...)...)
	cmd.Dir = c.Root
	cmd.Stderr = &stderr
	// A partial clone would otherwise ask its remote for a commit that it lacks. Older gits know only the second variable.
	cmd.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 && stderr.Len() == 0 {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}
