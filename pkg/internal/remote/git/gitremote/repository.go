package gitremote

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"

	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/internal/remote"
)

// Repository exchanges packs with one remote. It is safe for concurrent use.
// Unlike a Client it remembers nothing, not even a failure, so it may outlast a run.
type Repository struct {
	url         string
	bulkPolicy  remote.Policy
	connections http.RoundTripper
	keyFile     string
}

// At returns the Repository at url, without contacting it.
func At(url string) *Repository {
	return &Repository{url: url, bulkPolicy: remote.BulkPolicy(), connections: remote.DefaultPolicy().Connections()}
}

// WithKeyFile returns a Repository that offers the SSH key in a file before any other.
func (r *Repository) WithKeyFile(file string) *Repository {
	copied := *r
	copied.keyFile = file
	return &copied
}

func (r *Repository) client(policy remote.Policy) *Client {
	c := newClient(policy, r.connections)
	c.keyFile = r.keyFile
	return c
}

// String returns the URL without any credential.
func (r *Repository) String() string { return urls.Redact(r.url) }

// Heads is what a remote advertises: its branches, its tags and its HEAD.
type Heads struct {
	// Branches maps short names to commits.
	Branches map[string]plumbing.Hash
	// HEAD is zero if it names a branch that has no commit yet.
	HEAD plumbing.Hash
	// Default is the branch that HEAD names; "" when HEAD is unborn or detached, or the server does not say.
	Default string
	// Shallow lists the commits whose parents the remote itself lacks.
	Shallow []plumbing.Hash
	// Tags maps short names to tags.
	Tags map[string]Tag
	// ServesAnyCommit is set if the remote hands out a commit by its hash, even if no ref points at it.
	ServesAnyCommit bool
}

// Tag holds the object that a ref points at, and the commit that it leads to. They differ only for an annotated tag.
type Tag struct{ Object, Commit plumbing.Hash }

// Heads asks the remote for its branches.
func (r *Repository) Heads(ctx context.Context) (Heads, error) {
	advertised, err := r.client(remote.DefaultPolicy()).advertisedRefs(ctx, r.url)
	if err != nil {
		return Heads{}, err
	}
	return parseHeads(advertised), nil
}

func parseHeads(advertised *packp.AdvRefs) Heads {
	heads := Heads{Branches: map[string]plumbing.Hash{}, Shallow: advertised.Shallows, Tags: map[string]Tag{}}
	heads.ServesAnyCommit = advertised.Capabilities.Supports(capability.AllowReachableSHA1InWant)
	for ref, hash := range advertised.References {
		if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
			heads.Branches[name] = hash
		}
		if name, ok := strings.CutPrefix(ref, "refs/tags/"); ok {
			heads.Tags[name] = Tag{Object: hash, Commit: cmp.Or(advertised.Peeled[ref], hash)}
		}
	}
	if advertised.Head == nil {
		return heads
	}
	heads.HEAD = *advertised.Head
	for _, link := range advertised.Capabilities.Get(capability.SymRef) {
		if name, ok := strings.CutPrefix(link, "HEAD:refs/heads/"); ok {
			heads.Default = name
		}
	}
	return heads
}
