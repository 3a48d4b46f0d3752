package oci

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

const credentialHelperTimeout = 30 * time.Second

// registryHost is what all repositories of one registry share.
type registryHost struct {
	registry  name.Registry
	challenge *transport.Challenge
	auth      authn.Authenticator
}

// session sends authorised requests about one repository.
//
// It uses go-containerregistry's transport but not remote.List or remote.Head: those ping once
// per repository, and cannot page through a private address that has TLS.
type session struct {
	client *http.Client
	// root is the repository's URL, ending in a slash.
	root string
}

func (c *Client) session(ctx context.Context, repo name.Repository) (*session, error) {
	return c.sessions.Do(ctx, repo.Name(), func() (*session, error) {
		host, err := c.hosts.Do(ctx, repo.RegistryStr(), func() (*registryHost, error) { return c.ping(ctx, repo.Registry) })
		if err != nil {
			return nil, err
		}
		token, err := host.pullToken(ctx, c.transport, repo)
		if err != nil {
			return nil, err
		}
		authorised, err := transport.FromToken(host.registry, host.auth, c.transport, host.challenge, &transport.Token{Token: token})
		if err != nil {
			return nil, err
		}
		scheme := "https"
		if host.challenge.Insecure {
			scheme = "http"
		}
		return &session{
			client: &http.Client{Transport: authorised},
			root:   fmt.Sprintf("%s://%s/v2/%s/", scheme, repo.RegistryStr(), repo.RepositoryStr()),
		}, nil
	})
}

// ping learns which scheme and authentication a registry uses, and finds the user's credentials for it.
func (c *Client) ping(ctx context.Context, registry name.Registry) (*registryHost, error) {
	plain := c.plainHTTP.allow(registry.RegistryStr())
	if plain {
		var err error
		if registry, err = name.NewRegistry(registry.RegistryStr(), name.Insecure); err != nil {
			return nil, err
		}
	}
	challenge, err := transport.Ping(ctx, registry, c.pingTransport)
	if err != nil {
		return nil, explainPing(registry, plain, err)
	}
	auth, err := findCredentials(ctx, registry)
	if err != nil {
		return nil, fmt.Errorf("read Docker's credentials for %s: %w; check config.json in $DOCKER_CONFIG or ~/.docker, and the helper that it names", registry, err)
	}
	return &registryHost{registry: registry, challenge: challenge, auth: auth}, nil
}

func explainPing(registry name.Registry, plain bool, err error) error {
	if refusal, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%w; if a private authority signed it, name that authority's certificate in SSL_CERT_FILE", refusal)
	}
	if refusal, ok := errors.AsType[*transport.Error](err); ok && refusal.StatusCode == http.StatusNotFound {
		return fmt.Errorf("%s is not an image registry: it has no /v2/; check the host", registry)
	}
	if !plain && errors.Is(err, http.ErrSchemeMismatch) {
		return plainHTTPError(registry.RegistryStr())
	}
	return err
}

// findCredentials reads Docker's credentials under a time-out, since go-containerregistry would wait for a helper for ever.
func findCredentials(ctx context.Context, registry name.Registry) (authn.Authenticator, error) {
	var auth authn.Authenticator
	done := make(chan error, 1)
	go func() {
		var err error
		auth, err = authn.DefaultKeychain.Resolve(registry)
		done <- err
	}()
	select {
	case err := <-done:
		return auth, err
	case <-time.After(credentialHelperTimeout):
		return nil, fmt.Errorf("no answer within %s", credentialHelperTimeout)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// pullToken returns a bearer token that may pull repo, or "" if the registry uses none.
func (h *registryHost) pullToken(ctx context.Context, via http.RoundTripper, repo name.Repository) (string, error) {
	if !strings.EqualFold(h.challenge.Scheme, "bearer") {
		return "", nil
	}
	config, err := authn.Authorization(ctx, h.auth)
	if err != nil {
		return "", err
	}
	if config.RegistryToken != "" {
		return config.RegistryToken, nil
	}
	token, err := transport.Exchange(ctx, h.registry, h.auth, via, []string{repo.Scope(transport.PullScope)}, h.challenge)
	if err != nil {
		return "", err
	}
	return cmp.Or(token.AccessToken, token.Token), nil
}

// fetch returns a 200 reply and its body. Any other status is a *transport.Error.
func (s *session) fetch(ctx context.Context, method, address, accept string) (*http.Response, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Accept", accept)
	reply, err := s.client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = reply.Body.Close() }()
	if err := transport.CheckError(reply, http.StatusOK); err != nil {
		return nil, nil, err
	}
	body, err := io.ReadAll(reply.Body)
	return reply, body, err
}
