// Package helmrepo reads classic Helm repositories. An index.yaml may be tens
// of megabytes, so it is scanned as it arrives, and little of it is kept.
package helmrepo

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/internal/remote"
)

const maxDownloadMiB = 256

// Client reads Helm repositories. It is safe for concurrent use. It fetches each index once, so make a new one for each run.
type Client struct {
	transport *remote.Transport
	indexes   concurrency.Memo[string, *Index]
	digests   concurrency.Memo[string, string]
}

// New returns a Client that may reach the listed hosts, and loopback, without TLS.
func New(plainHTTP []string) *Client {
	policy := remote.BulkPolicy()
	policy.ReplyMiB = 1 // Indexes and archives are streamed, so this limits only error replies.
	return &Client{transport: remote.NewTransport(policy, &authTransport{plainHTTP: plainHTTP, next: policy.Connections()})}
}

// Index returns the index of a repository, whose URL does not end in a slash.
func (c *Client) Index(ctx context.Context, repository string) (*Index, error) {
	return c.indexes.Do(ctx, repository, func() (index *Index, err error) {
		const wayOut = "check that the repository is the URL that helm repo add takes"
		err = c.get(ctx, repository+"/index.yaml", wayOut, func(body io.Reader) (err error) {
			index, err = scanIndex(body)
			return err
		})
		return index, err
	})
}

var sha256Sum = regexp.MustCompile(`^[0-9a-f]{64}$`)

// Digest returns the digest of an entry's archive, which it downloads if the index states none.
func (c *Client) Digest(ctx context.Context, repository string, entry Entry) (string, error) {
	if digest := entry.StatedDigest(); digest != "" {
		return digest, nil
	}
	base, err := url.Parse(repository + "/")
	if err != nil {
		return "", err
	}
	archive, err := base.Parse(entry.URLs[0])
	if err != nil {
		return "", fmt.Errorf("the index of %s has an invalid URL for version %s; report it to whoever runs the repository", repository, entry.Version)
	}
	return c.digests.Do(ctx, archive.String(), func() (string, error) {
		hash := sha256.New()
		const wayOut = "the index lists this archive, so tell whoever runs the repository, or pass over the version with excludeTags"
		err := c.get(ctx, archive.String(), wayOut, func(body io.Reader) error {
			hash.Reset()
			_, err := io.Copy(hash, body)
			return err
		})
		return fmt.Sprintf("sha256:%x", hash.Sum(nil)), err
	})
}

// get streams the body at address to read. After a broken connection, read is called again from the start.
// wayOut is the advice to give if the server answers with an unexpected status.
func (c *Client) get(ctx context.Context, address, wayOut string, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	client := http.Client{Transport: c.transport.Streaming(func(body io.Reader) error {
		limited := &io.LimitedReader{R: body, N: maxDownloadMiB<<20 + 1}
		err := read(limited)
		if limited.N == 0 {
			return fmt.Errorf("the reply is larger than %d MiB; check that the address is right", maxDownloadMiB)
		}
		return err
	})}
	shown, _, _ := strings.Cut(urls.RedactText(request.URL.String()), "?")
	reply, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if err != nil {
		return fmt.Errorf("fetch %s: %w", shown, urls.RedactError(err))
	}
	defer reply.Body.Close()
	switch reply.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("fetch %s: access denied (%s); give %s a login that may read it in .netrc", shown, reply.Status, reply.Request.URL.Hostname())
	}
	return fmt.Errorf("fetch %s: the server answered %s; %s", shown, reply.Status, wayOut)
}

// authTransport adds the .netrc login for each request's host. It sees redirects too, so a password
// goes only to its own host, and over plain HTTP only where the user has allowed that.
type authTransport struct {
	plainHTTP []string
	next      http.RoundTripper
}

func (t *authTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !urls.AllowsPlainHTTP(t.plainHTTP, request.URL.Host) {
		return nil, fmt.Errorf("plain HTTP to %s is not allowed; if it has no TLS, list it under the Platform's spec.insecureRegistries", request.URL.Host)
	}
	login, err := remote.NetrcLogin(request.URL, "")
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "keelson")
	if login != nil {
		request.SetBasicAuth(login.User, login.Password)
	}
	return t.next.RoundTrip(request)
}
