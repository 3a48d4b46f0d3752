package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
)

// Checkout is a work tree on disk. It is safe for concurrent use.
type Checkout struct {
	// Root is absolute, with links resolved.
	Root string
	// Head is the hash of the commit that is checked out, or "" before the first commit. Time is its committer's time.
	Head string
	Time time.Time
	// Origin is the URL of origin or of the only remote, without credentials; "" if there is none.
	Origin string

	mu sync.Mutex
	// repository is nil if only the git program can read the checkout.
	repository *git.Repository
	// walks holds the search from each commit that Reaches was asked about.
	walks map[string]*ancestorWalk
}

// ancestorWalk is a search through a commit's ancestors. It stops at the commit that is looked for, and resumes for the next.
type ancestorWalk struct {
	seen  map[string]bool
	queue []string
	// hasGaps says that go-git could not read some commit.
	hasGaps bool
}

// FindCheckout returns the work tree that holds folder, or nil if there is none.
func FindCheckout(folder string) (*Checkout, error) {
	root, err := findRoot(folder)
	if root == "" {
		return nil, err
	}
	c := &Checkout{Root: root, walks: map[string]*ancestorWalk{}}
	remotes, err := c.readWithLibrary()
	if err != nil {
		var programErr error
		if remotes, programErr = c.readWithProgram(); programErr != nil {
			return nil, fmt.Errorf("read the git checkout at %s: %w; %w", root, err, programErr)
		}
	}
	c.Origin = originOf(remotes, root)
	return c, nil
}

// findRoot returns the nearest folder at or above folder that has a .git, or "".
func findRoot(folder string) (string, error) {
	folder, err := filepath.Abs(folder)
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err != nil {
		return "", err
	}
	for ; ; folder = filepath.Dir(folder) {
		switch _, err := os.Lstat(filepath.Join(folder, ".git")); {
		case err == nil:
			return folder, nil
		case !errors.Is(err, fs.ErrNotExist):
			return "", err
		case folder == filepath.Dir(folder):
			return "", nil
		}
	}
}

// readWithLibrary uses go-git to set Head and Time, and returns the URL of each remote.
func (c *Checkout) readWithLibrary() (map[string]string, error) {
	repository, err := git.PlainOpenWithOptions(c.Root, &git.PlainOpenOptions{EnableDotGitCommonDir: true})
	if err != nil {
		return nil, err
	}
	config, err := repository.Config()
	if err != nil {
		return nil, err
	}
	// go-git would take a repository with another refStorage for one without commits, and would misread another objectFormat.
	for _, extension := range []string{"refStorage", "objectFormat"} {
		if value := config.Raw.Section("extensions").Option(extension); value != "" && value != "files" && value != "sha1" {
			return nil, fmt.Errorf("its %s is %s, which needs git installed", extension, value)
		}
	}
	head, err := repository.Head()
	if err == nil {
		commit, err := repository.CommitObject(head.Hash())
		if err != nil {
			return nil, err
		}
		c.Head = commit.Hash.String()
		c.Time = commit.Committer.When
	} else if !errors.Is(err, plumbing.ErrReferenceNotFound) {
		return nil, err
	}
	c.repository = repository
	remotes := map[string]string{}
	for _, remote := range config.Raw.Section("remote").Subsections {
		if addresses := remote.OptionAll("url"); len(addresses) > 0 {
			remotes[remote.Name] = addresses[0]
		}
	}
	return remotes, nil
}

var (
	// Over HTTP the user is removed along with the password, since tokens are often written there.
	httpUser = regexp.MustCompile(`(?i)^(https?://)[^/]*@`)
	password = regexp.MustCompile(`^([^:/]+://[^:/@]*):[^/]*@`)
	// To git, anything with a colon before its first slash is not a path.
	notAPath = regexp.MustCompile(`^[^/]+:`)
)

// originOf picks the URL for Checkout.Origin. It removes credentials, and makes a path absolute.
func originOf(remotes map[string]string, root string) string {
	url := remotes["origin"]
	if len(remotes) == 1 {
		for _, url = range remotes {
			break
		}
	}
	if url == "" || filepath.IsAbs(url) {
		return url
	}
	if notAPath.MatchString(url) {
		url = password.ReplaceAllString(httpUser.ReplaceAllString(url, "$1"), "$1@")
		if urls.HasCredential(url) {
			url, _, _ = strings.Cut(url, "?")
		}
		return url
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(url, "~/") {
		return filepath.Join(home, url[2:])
	}
	return filepath.Join(root, url)
}

var fullHash = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// Reaches reports whether the commit "to" is the commit "from" or one of its ancestors. Both are full hashes.
// A parent that a shallow clone names but lacks counts as an ancestor. Nothing is fetched, so false may mean "not known".
func (c *Checkout) Reaches(from, to string) bool {
	if !fullHash.MatchString(from) || !fullHash.MatchString(to) {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	w := c.walks[from]
	if w == nil {
		w = &ancestorWalk{seen: map[string]bool{from: true}, queue: []string{from}}
		c.walks[from] = w
	}
	for ; len(w.queue) > 0 && !w.seen[to]; w.queue = w.queue[1:] {
		parents, ok := c.parents(w.queue[0])
		w.hasGaps = w.hasGaps || !ok
		for _, parent := range parents {
			if hash := parent.String(); !w.seen[hash] {
				w.seen[hash] = true
				w.queue = append(w.queue, hash)
			}
		}
	}
	// git finds objects that go-git does not, such as those borrowed from another clone.
	if !w.seen[to] && w.hasGaps {
		w.hasGaps = false
		for _, hash := range c.ancestorsWithProgram(from) {
			w.seen[hash] = true
		}
	}
	return w.seen[to]
}

func (c *Checkout) parents(hash string) (parents []plumbing.Hash, ok bool) {
	if c.repository == nil {
		return nil, false
	}
	commit, err := c.repository.CommitObject(plumbing.NewHash(hash))
	if err != nil {
		return nil, false
	}
	return commit.ParentHashes, true
}
