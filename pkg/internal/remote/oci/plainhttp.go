package oci

import (
	"fmt"
	"net/http"

	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
)

// plainHosts are the hosts that the user allows to be reached without TLS.
type plainHosts []string

func (p plainHosts) allow(host string) bool { return urls.AllowsPlainHTTP(p, host) }

func plainHTTPError(host string) error {
	return fmt.Errorf("plain HTTP to %s is not allowed; if it has no TLS, list it under the Platform's spec.insecureRegistries", host)
}

// tlsGuard refuses plain HTTP to hosts that are not allowed it. go-containerregistry would use plain HTTP
// for any private address. The guard sits below that library, so it also sees redirects and requests for tokens.
type tlsGuard struct {
	plain plainHosts
	next  http.RoundTripper
}

func (g *tlsGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !g.plain.allow(request.URL.Host) {
		return nil, plainHTTPError(request.URL.Host)
	}
	return g.next.RoundTrip(request)
}
