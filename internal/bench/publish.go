package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/keelson-fn/keelson/internal/testbed"
)

const historyLength = 500

// publishOneApp gives keelson and git a repository each, with the same history, and the same change to push.
func publishOneApp(l *lab) ([]row, error) {
	f, err := l.newFleet("fleet-published", 1000, 10, l.registry)
	if err != nil {
		return nil, err
	}
	server, err := testbed.StartGit(l.path("repositories"))
	if err != nil {
		return nil, err
	}
	defer server.Close()
	ours, err := server.CreateRepo("by-keelson")
	if err != nil {
		return nil, err
	}
	theirs, err := server.CreateRepo("by-git")
	if err != nil {
		return nil, err
	}
	git := func(dir string, args ...string) command {
		// A garbage collection in the background would slow the next command.
		return l.command("git", append([]string{"git", "-C", dir, "-c", "gc.auto=0"}, args...)...)
	}
	source, clone := f.configs(), l.path("clone")
	publish := l.keelson("publish", "publish", source, "--repo", ours.HTTPURL)
	render := l.keelson("write", "render", source, "--out", clone)
	if _, err := runInOrder(git(source, "init"), git(source, "add", "."), git(source, "commit", "-m", "Add the fleet"), publish, render); err != nil {
		return nil, err
	}
	if err := addHistory(ours, os.DirFS(clone)); err != nil {
		return nil, err
	}
	if err := errors.Join(os.RemoveAll(theirs.Dir), os.CopyFS(theirs.Dir, os.DirFS(ours.Dir))); err != nil {
		return nil, err
	}

	round := 0
	withKeelson := func() (cost, error) {
		round++
		app := round % f.apps
		changed := strings.ReplaceAll(f.config(app), "LOG_LEVEL: info", fmt.Sprintf("LOG_LEVEL: level-%d", round))
		if err := writeFiles(source, map[string]string{filepath.Join(appName(app), "delivery.yaml"): changed}); err != nil {
			return cost{}, err
		}
		if _, err := git(source, "commit", "--all", "-m", "Change one app").run(); err != nil {
			return cost{}, err
		}
		return publish.run()
	}
	withGit := func() (cost, error) {
		if err := os.RemoveAll(clone); err != nil {
			return cost{}, err
		}
		return runInOrder(git(l.dir, "clone", "--depth=1", theirs.HTTPURL, clone), render,
			git(clone, "add", "--all"), git(clone, "commit", "-m", "Render"), git(clone, "push"))
	}
	costs, err := race(l.runs, withKeelson, withGit)
	if err != nil {
		return nil, err
	}
	work := fmt.Sprintf("`publish` of one changed app of 1,000, on %d commits", historyLength)
	return []row{asFast(work, costs[0], "shallow `git clone`, `render --out`, `add`, `commit` and `push`", costs[1], 1)}, sameTree(ours, theirs)
}

// addHistory adds commits that each change one workload's file and undo the previous
// commit's change, so that the files end as they began.
func addHistory(repo *testbed.Repo, output fs.FS) error {
	var files []string
	err := fs.WalkDir(output, "environments", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, file)
		}
		return err
	})
	if err != nil {
		return err
	}
	change := map[string]string{}
	for i := range historyLength {
		file := files[i*len(files)/historyLength]
		text, err := fs.ReadFile(output, file)
		if err != nil {
			return err
		}
		if i < historyLength-1 {
			change[file] = fmt.Sprintf("%s# revision %d\n", text, i)
		}
		if _, err := repo.Commit("main", change); err != nil {
			return err
		}
		change = map[string]string{file: string(text)}
	}
	_, err = repo.Git("gc") // A hosted repository is packed too.
	return err
}

func sameTree(ours, theirs *testbed.Repo) error {
	one, errOne := ours.Git("rev-parse", "main^{tree}")
	other, errOther := theirs.Git("rev-parse", "main^{tree}")
	if err := errors.Join(errOne, errOther); err != nil || one == other {
		return err
	}
	return fmt.Errorf("%s and %s end with different files; run with -keep to compare them", ours.Dir, theirs.Dir)
}
