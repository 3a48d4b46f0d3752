// Package urls answers questions about URLs without any I/O: which host a URL means, whether it
// holds a credential, and how to print it safely.
package urls

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// IsLoopback reports whether target is sure to be on this machine, whatever DNS says.
func IsLoopback(target *url.URL) bool {
	address, err := netip.ParseAddr(target.Hostname())
	return strings.EqualFold(target.Hostname(), "localhost") || (err == nil && address.IsLoopback())
}

// AllowsPlainHTTP reports whether a host may be reached without TLS: it is loopback, or listed.
func AllowsPlainHTTP(listed []string, host string) bool {
	target := &url.URL{Scheme: "http", Host: host}
	return IsLoopback(target) || slices.ContainsFunc(listed, func(allowed string) bool { return HostMatches(allowed, target) })
}

// HostMatches reports whether target is on host, which is a name (any port) or name:port,
// and may be written as a URL. An empty host matches nothing.
func HostMatches(host string, target *url.URL) bool {
	if !strings.Contains(host, "://") {
		host = "//" + host
	}
	want, err := url.Parse(host)
	if err != nil || want.Hostname() == "" || !strings.EqualFold(want.Hostname(), target.Hostname()) {
		return false
	}
	defaultPort := "443"
	if target.Scheme == "http" {
		defaultPort = "80"
	}
	return want.Port() == "" || want.Port() == cmp.Or(target.Port(), defaultPort)
}
