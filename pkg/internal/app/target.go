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
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// Target is the output's place in git. A field that is "" comes from the Platform.
type Target struct {
	Repo, Branch string
	// Base is set if Branch is that of a pull request into Base.
	Base string
}

// fetchedOutput is the output repository as it was fetched. It is a lockstore.Draft.
type fetchedOutput struct {
	Target
	repo *git.Repo
	// head is that of Branch. live is that of the branch that Flux reads, which is Base if there is one. Either may be nil.
	head, live *git.Commit
	// draft is the next commit on Branch.
	draft *git.Draft
	// folder is the output's root in the repository.
	folder string
}

// fetch reads the output. A relative path in the Platform starts from the workspace, which may be nil.
// withLog fetches some history at once, for a caller that is likely to need it.
func (t Target) fetch(ctx context.Context, platform *api.Platform, w *source.Workspace, withLog bool) (*fetchedOutput, error) {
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

	o := &fetchedOutput{Target: t, repo: git.Open(t.Repo), folder: platform.Output.Path}
	fetchBranch := o.repo.Branch
	if withLog {
		fetchBranch = o.repo.BranchWithLog
	}
	var err error
	if o.head, err = fetchBranch(ctx, t.Branch); err != nil {
		return nil, exit.MarkExternal(err)
	}
	if t.Base == "" {
		o.live, o.draft = o.head, o.repo.Draft(o.head)
		return o, nil
	}
	if o.live, err = fetchBranch(ctx, t.Base); err != nil {
		return nil, exit.MarkExternal(err)
	}
	if o.live == nil {
		return nil, fmt.Errorf("the output has no branch %s to review against; publish to it once without --base", t.Base)
	}
	o.draft, err = o.repo.Merge(ctx, o.head, o.live)
	return o, exit.MarkExternal(err)
}

// liveFS returns the output that Flux reads.
func (o *fetchedOutput) liveFS() fs.FS { return o.outputIn(o.repo.Draft(o.live)) }

// FS returns the output in the next commit.
func (o *fetchedOutput) FS() fs.FS { return o.outputIn(o.draft) }

func (o *fetchedOutput) outputIn(draft *git.Draft) fs.FS {
	below, _ := fs.Sub(draft.FS(), o.folder) // parsing the Platform has checked the path
	return below
}

// Stage puts a file into the next commit, or with nil data takes it out.
func (o *fetchedOutput) Stage(file string, data []byte) {
	if data == nil {
		o.draft.Remove(path.Join(o.folder, file))
	} else {
		o.draft.Write(path.Join(o.folder, file), data)
	}
}
