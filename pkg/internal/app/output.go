package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// Target is the output's place in git. What is left "" comes from the Platform.
type Target struct {
	Repo, Branch string
	// Base is set if Branch is that of a pull request into Base.
	Base string
}

// Output is the output repository as it was fetched.
type Output struct {
	Target
	repo *git.Repo
	// head is of Branch, and live is of the branch that Flux reads. Either may be nil.
	head, live *git.Commit
	draft      *git.Draft
	folder     string
}

// Fetch reads the output. A relative path in the Platform starts from the
// workspace, which may be nil.
func (t Target) Fetch(ctx context.Context, platform *api.Platform, w *source.Workspace) (*Output, error) {
	return t.fetch(ctx, platform, w, false)
}

func (t Target) fetch(ctx context.Context, platform *api.Platform, w *source.Workspace, withLog bool) (*Output, error) {
	if t.Repo == "" {
		t.Repo = platform.Output.Repo
		if w != nil && t.Repo != "" && !strings.Contains(t.Repo, ":") && !filepath.IsAbs(t.Repo) {
			t.Repo = filepath.Join(w.Folder, t.Repo)
		}
	}
	t.Branch = cmp.Or(t.Branch, platform.Output.Branch, api.DefaultPlatform().Output.Branch)
	switch err := cmp.Or(git.CheckURLAndBranch(t.Repo, t.Branch), git.CheckURLAndBranch(t.Repo, t.Base)); {
	case t.Repo == "":
		return nil, errors.New("no output repository is known; pass --repo URL, or set the Platform's spec.output.repo")
	case err != nil:
		return nil, fmt.Errorf("the output: %w", err)
	case t.Base == t.Branch:
		return nil, fmt.Errorf("--base and the branch are both %s; name the pull request's branch with --branch", t.Base)
	}
	o := &Output{Target: t, repo: git.Open(t.Repo), folder: platform.Output.Path}
	branch := o.repo.Branch
	if withLog {
		branch = o.repo.BranchWithLog
	}
	var err error
	if o.head, err = branch(ctx, t.Branch); err != nil {
		return nil, exit.MarkOutside(err)
	}
	o.live, o.draft = o.head, o.repo.Draft(o.head)
	if t.Base == "" {
		return o, nil
	}
	if o.live, err = branch(ctx, t.Base); err != nil {
		return nil, exit.MarkOutside(err)
	}
	if o.live == nil {
		return nil, fmt.Errorf("the output has no branch %s to review against; publish to it once without --base", t.Base)
	}
	o.draft, err = o.repo.Merge(ctx, o.head, o.live)
	return o, exit.MarkOutside(err)
}

// FS returns the output tree that Flux reads.
func (o *Output) FS() fs.FS { return o.treeIn(o.repo.Draft(o.live)) }

func (o *Output) treeIn(draft *git.Draft) fs.FS {
	files, _ := fs.Sub(draft.FS(), o.folder) // parsing the Platform has checked the path
	return files
}

// Previous returns the output that Flux reads.
func (o *Output) Previous() (output.Previous, error) { return read(o.FS()) }

func read(files fs.FS) (output.Previous, error) {
	if _, err := fs.Stat(files, "."); errors.Is(err, fs.ErrNotExist) {
		return output.Previous{}, nil
	}
	return output.Read(files)
}

// stage puts a file into the next commit, or with nil takes it out.
func (o *Output) stage(file string, data []byte) {
	if data == nil {
		o.draft.Remove(path.Join(o.folder, file))
	} else {
		o.draft.Write(path.Join(o.folder, file), data)
	}
}
