package oci

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-fn/keelson/internal/testbed"
)

func writeDockerConfig(text string) {
	must(0, os.WriteFile(filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), []byte(text), 0o600))
}

func TestCredentialsFromDockerConfig(t *testing.T) {
	for _, auth := range []testbed.Middleware{testbed.BasicAuth("ci", "secret"), testbed.TokenAuth("ci", "secret")} {
		server, repository := start(t)
		server.Wrap(auth)
		login := func(password string) {
			writeDockerConfig(fmt.Sprintf(`{"auths": {%q: {"username": "ci", "password": %q}}}`, server.Host, password))
		}
		login("stale")
		_, err := quickClient().Tags(t.Context(), repository)
		wantError(t, err, repository, "docker login "+server.Host)

		login("secret")
		if _, err := quickClient().Digest(t.Context(), repository, "v1"); err != nil {
			t.Error(err)
		}
	}
}

func TestCredentialHelper(t *testing.T) {
	server, repository := start(t)
	server.Wrap(testbed.TokenAuth("ci", "secret"))
	writeDockerConfig(fmt.Sprintf(`{"credHelpers": {%q: "testbed"}}`, server.Host))
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	_, err := quickClient().Tags(t.Context(), repository)
	wantError(t, err, "docker-credential-testbed", "config.json")

	script := "#!/bin/sh\necho '{\"Username\": \"ci\", \"Secret\": \"secret\"}'\n"
	must(0, os.WriteFile(filepath.Join(bin, "docker-credential-testbed"), []byte(script), 0o700))
	if _, err := quickClient().Tags(t.Context(), repository); err != nil {
		t.Error(err)
	}
}

// connectTo returns connections that all lead to one loopback address, whatever host is asked for.
func connectTo(address string) *http.Transport {
	return &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
}

func TestPlainHTTPMustBeListed(t *testing.T) {
	// The library would use plain HTTP for the first, and never for the second.
	for _, host := range []string{"10.0.0.1:5000", "registry.test:5000"} {
		server, _ := start(t)
		list := func(plain string) error {
			_, err := newClient(Options{PlainHTTP: []string{plain}}, quickPolicy(), connectTo(server.Host)).Tags(t.Context(), host+"/acme/shop")
			return err
		}
		wantError(t, list(host+"1"), host, "spec.insecureRegistries")
		if got := server.Requests(); len(got) != 0 {
			t.Errorf("sent %q in the clear", got)
		}
		if err := list(host); err != nil {
			t.Error(err)
		}
	}
}

func TestRedirectToPlainHTTPIsRefused(t *testing.T) {
	server, repository := start(t)
	server.Wrap(answer("/tags/list", http.RedirectHandler("http://registry.test/list", http.StatusFound).ServeHTTP))
	_, err := newClient(Options{}, quickPolicy(), connectTo(server.Host)).Tags(t.Context(), repository)
	wantError(t, err, "plain HTTP to registry.test")
}

func TestPrivateAddressWithTLS(t *testing.T) {
	server, _ := start(t)
	must(server.Push("acme/shop", "v2", "two"))
	server.Wrap(testbed.Paging(1))
	secure := httptest.NewUnstartedServer(nil)
	server.Wrap(func(next http.Handler) http.Handler {
		secure.Config.Handler = next
		return next
	})
	secure.StartTLS()
	defer secure.Close()
	base := connectTo(secure.Listener.Addr().String())
	_, err := newClient(Options{}, quickPolicy(), base).Tags(t.Context(), "10.0.0.1/acme/shop")
	wantError(t, err, "certificate", "SSL_CERT_FILE")

	base = connectTo(secure.Listener.Addr().String())
	base.TLSClientConfig = secure.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	base.TLSClientConfig.ServerName = "127.0.0.1"
	tags, err := newClient(Options{}, quickPolicy(), base).Tags(t.Context(), "10.0.0.1/acme/shop")
	if strings.Join(tags, " ") != "v1 v2" {
		t.Errorf("got %v, %v", tags, err)
	}
}

func TestErrorsHideASignedRedirect(t *testing.T) {
	server, repository := start(t)
	server.Wrap(answer("/tags/list", http.RedirectHandler("/tags/list?sig=s3cret", http.StatusFound).ServeHTTP))
	_, err := quickClient().Tags(t.Context(), repository)
	wantError(t, err, `/tags/list?***"`)
}
