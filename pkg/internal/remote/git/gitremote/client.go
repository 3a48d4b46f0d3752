// Package gitremote talks to git remotes over HTTP(S) and SSH, and to repositories on disk.
package gitremote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"golang.org/x/crypto/ssh"

	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/internal/remote"
)

// By default sshd starts dropping connections when ten are logging in at once.
const maxSSHInFlight = 8

// Refs maps the short names of a remote's tags and branches to their commits.
// An annotated tag gives its commit, not the tag object. The maps are never nil.
type Refs struct{ Tags, Branches map[string]string }

// Client reads git remotes. It is safe for concurrent use. It asks each remote
// once and remembers the answer or the failure, so make a new one for each run.
type Client struct {
	policy    remote.Policy
	transport http.RoundTripper
	sshCaller *remote.Caller
	keyFile   string // offered before any other SSH key

	keyFiles concurrency.Memo[string, ssh.Signer]
	refs     concurrency.Memo[string, Refs]
}

// New returns a Client.
func New() *Client {
	policy := remote.DefaultPolicy()
	return newClient(policy, policy.Connections())
}

func newClient(policy remote.Policy, base http.RoundTripper) *Client {
	sshPolicy := policy
	sshPolicy.InFlight = maxSSHInFlight
	return &Client{policy: policy, transport: remote.NewTransport(policy, base), sshCaller: remote.NewCaller(sshPolicy)}
}

// Refs returns the tags and branches of the repository at url, which is
// http(s)://, ssh://, user@host:path, file:// or a local path.
func (c *Client) Refs(ctx context.Context, url string) (Refs, error) {
	refs, err := c.refs.Do(ctx, url, func() (Refs, error) {
		advertised, err := c.advertisedRefs(ctx, url)
		if err != nil {
			return Refs{}, err
		}
		return Refs{Tags: commitsUnder(advertised, "refs/tags/"), Branches: commitsUnder(advertised, "refs/heads/")}, nil
	})
	if err != nil {
		return Refs{}, fmt.Errorf("list the refs of %s: %w", urls.Redact(url), err)
	}
	return Refs{Tags: maps.Clone(refs.Tags), Branches: maps.Clone(refs.Branches)}, nil
}

func (c *Client) advertisedRefs(ctx context.Context, url string) (*packp.AdvRefs, error) {
	return withRemoteResult(ctx, c, url, func(ctx context.Context, conn connection) (*packp.AdvRefs, error) {
		session, err := conn.transport.NewUploadPackSession(conn.endpoint, conn.auth)
		if err != nil {
			return nil, err
		}
		defer func() { _ = session.Close() }() // A failure to close does not affect a list that has been read.
		return readAdvertisedRefs(ctx, session)
	})
}

// readAdvertisedRefs returns the refs that a server lists at the start of a session. An empty repository has none.
func readAdvertisedRefs(ctx context.Context, session transport.Session) (*packp.AdvRefs, error) {
	advertised, err := session.AdvertisedReferencesContext(ctx)
	if errors.Is(err, transport.ErrEmptyRemoteRepository) {
		return packp.NewAdvRefs(), nil
	}
	return advertised, err
}

// commitsUnder maps the short names of the refs under prefix to their commits.
// Peeled comes last, so that an annotated tag gives its commit.
func commitsUnder(advertised *packp.AdvRefs, prefix string) map[string]string {
	found := map[string]string{}
	for _, refs := range []map[string]plumbing.Hash{advertised.References, advertised.Peeled} {
		for ref, hash := range refs {
			if short, ok := strings.CutPrefix(ref, prefix); ok {
				found[short] = hash.String()
			}
		}
	}
	return found
}
