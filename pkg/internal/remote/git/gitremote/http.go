package gitremote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
)

func (c *Client) overHTTP(ctx context.Context, endpoint *transport.Endpoint, op operation) error {
	auth := &httpAuth{user: endpoint.User, next: c.transport}
	endpoint.User = "" // Otherwise go-git would send the user with an empty password.
	endpoint.Path = strings.TrimRight(endpoint.Path, "/")
	err := op(ctx, connection{transport: githttp.NewClient(&http.Client{Transport: auth}), endpoint: endpoint})

	// go-git appends the body of the reply, which may be a whole HTML page.
	for _, refusal := range []error{transport.ErrAuthenticationRequired, transport.ErrAuthorizationFailed, transport.ErrRepositoryNotFound} {
		if errors.Is(err, refusal) {
			return fmt.Errorf("%w; check the URL. %s", refusal, auth.advice.Load())
		}
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; if a private authority signed it, name that authority's certificate in SSL_CERT_FILE", err)
	}
	_, garbled := errors.AsType[*packp.ErrUnexpectedData](err)
	if garbled || errors.Is(err, pktline.ErrInvalidPktLen) || errors.Is(err, packp.ErrEmptyInput) {
		return fmt.Errorf("the reply is not a whole list of refs (%w); check that this is the repository's clone URL", err)
	}
	return err
}

// httpAuth picks the credential anew for each request, so that a redirect cannot carry one to another host.
type httpAuth struct {
	// user is the user name in the URL, if any.
	user string
	next http.RoundTripper
	// advice is what to tell the user if the latest request is refused.
	advice atomic.Value
}

func (a *httpAuth) RoundTrip(request *http.Request) (*http.Response, error) {
	target := request.URL
	if target.Scheme != "https" && !urls.IsLoopback(target) {
		a.advice.Store("Credentials are never sent over plain HTTP: use https:// or ssh://")
		return a.next.RoundTrip(request)
	}
	found, err := findCredential(target, a.user)
	if err != nil {
		return nil, err
	}
	if found == nil {
		a.advice.Store(fmt.Sprintf("If it is private, add %s to .netrc, or set KEELSON_GIT_HOST=%s and KEELSON_GIT_TOKEN", target.Hostname(), target.Host))
		return a.next.RoundTrip(request)
	}
	a.advice.Store(fmt.Sprintf("The credential came from %s: check that it is current and has access", found.source))
	request = request.Clone(request.Context())
	request.SetBasicAuth(found.user, found.password)
	return a.next.RoundTrip(request)
}
