// Package oci lists the tags of image repositories, finds their digests, and reads what is attached to them.
package oci

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/internal/remote"
)

// ErrNoSuchTag says that a repository lacks a tag.
var ErrNoSuchTag = errors.New("no such tag")

// Options configure a Client.
type Options struct {
	// PlainHTTP lists the hosts, besides loopback, that may be reached without TLS: name (any port) or name:port.
	PlainHTTP []string
}

// Client reads registries. It is safe for concurrent use. It asks each question
// once and remembers the answer or the failure, so make a new one for each run.
type Client struct {
	plainHTTP plainHosts
	// pingTransport carries the first request to a registry, with a shorter time-out. transport carries all others.
	transport, pingTransport http.RoundTripper

	hosts    concurrency.Memo[string, *registryHost]
	sessions concurrency.Memo[string, *session]
	tags     concurrency.Memo[string, []string]
	digests  concurrency.Memo[string, string]

	manifests concurrency.Memo[string, Manifest]
	blobs     concurrency.Memo[string, []byte]
}

// New returns a Client.
func New(options Options) *Client {
	policy := remote.DefaultPolicy()
	return newClient(options, policy, policy.Connections())
}

func newClient(options Options, policy remote.Policy, base http.RoundTripper) *Client {
	plain := plainHosts(slices.Clone(options.PlainHTTP))
	base = transport.NewUserAgent(&tlsGuard{plain: plain, next: base}, "keelson")
	// A ping costs a registry nothing, so one that is slow to answer it is down.
	pingPolicy := policy
	pingPolicy.Reply = policy.Connect
	return &Client{
		plainHTTP:     plain,
		transport:     remote.NewTransport(policy, base),
		pingTransport: remote.NewTransport(pingPolicy, base),
	}
}

// Tags returns every tag of a repository, sorted, or an error: never part of the list.
// The repository starts with its host.
func (c *Client) Tags(ctx context.Context, repository string) ([]string, error) {
	repo, err := parseRepository(repository)
	if err != nil {
		return nil, err
	}
	tags, err := c.tags.Do(ctx, repo.Name(), func() ([]string, error) {
		s, err := c.session(ctx, repo)
		if err != nil {
			return nil, err
		}
		return s.listTags(ctx)
	})
	if err != nil {
		return nil, fmt.Errorf("list the tags of %s: %w", repository, explainRefusal(repo, err))
	}
	return slices.Clone(tags), nil
}

// Digest returns the digest that a tag points at: for a multi-platform image, that of its index.
func (c *Client) Digest(ctx context.Context, repository, tag string) (string, error) {
	repo, err := parseRepository(repository)
	if err != nil {
		return "", err
	}
	digest, err := c.digests.Do(ctx, repo.Name()+":"+tag, func() (string, error) {
		if !names.IsImageTag(tag) {
			return "", errors.New("a tag is at most 128 letters, digits, '_', '.' and '-', and starts with neither of the last two")
		}
		s, err := c.session(ctx, repo)
		if err != nil {
			return "", err
		}
		return s.digest(ctx, tag)
	})
	if err != nil {
		return "", fmt.Errorf("find the digest of %s:%s: %w", repository, tag, explainRefusal(repo, err))
	}
	return digest, nil
}

func parseRepository(repository string) (name.Repository, error) {
	repo, err := name.NewRepository(repository, name.WithDefaultRegistry(""))
	if err != nil {
		return repo, fmt.Errorf("invalid image repository: %w", err)
	}
	if repo.RegistryStr() == "" {
		return repo, fmt.Errorf("image repository %q does not start with a registry host", repository)
	}
	return repo, nil
}

// explainRefusal turns a registry's refusal into advice. Any other error only has its URLs redacted.
func explainRefusal(repo name.Repository, err error) error {
	refusal, ok := errors.AsType[*transport.Error](err)
	if !ok {
		return urls.RedactError(err) // A registry may have redirected to a signed URL.
	}
	// The library's own text may hold a whole HTML page.
	status := fmt.Sprintf("%d %s", refusal.StatusCode, http.StatusText(refusal.StatusCode))
	if len(refusal.Errors) > 0 {
		status += fmt.Sprintf(": %.200q", urls.RedactText(refusal.Errors[0].Message))
	}
	login := "`docker login " + strings.Replace(repo.RegistryStr(), name.DefaultRegistry, "docker.io", 1) + "`"
	switch refusal.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("access denied (%s); check the name, and run %s as a user who may pull it", status, login)
	case http.StatusNotFound:
		return fmt.Errorf("repository not found (%s); check the name, push a first image, or run %s if it is private", status, login)
	default:
		return fmt.Errorf("the server answered %s; check that %s is an image registry", status, repo.RegistryStr())
	}
}
