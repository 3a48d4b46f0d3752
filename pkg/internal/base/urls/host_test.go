package urls

import (
	"net/url"
	"testing"
)

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		host, target string
		want         bool
	}{
		{"git.test", "GIT.test:8443", true},
		{"git.test:443", "git.test", true},
		{"https://git.test/", "git.test", true},
		{"[::1]:5000", "[::1]:5000", true},
		{"git.test:8443", "git.test", false},
		{"git.test", "sub.git.test", false},
		{"git.test", "git.test.other.test", false},
		{"", "", false},
	} {
		if got := HostMatches(c.host, &url.URL{Scheme: "https", Host: c.target}); got != c.want {
			t.Errorf("Matches(%q, %q) = %t", c.host, c.target, got)
		}
	}
}

func TestIsLoopback(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "127.0.0.2:80": true, "[::1]:5000": true,
		"10.0.0.1": false, "localhost.test": false, "127.0.0.1.test": false,
	} {
		if got := IsLoopback(&url.URL{Host: host}); got != want {
			t.Errorf("IsLoopback(%q) = %t", host, got)
		}
	}
}
