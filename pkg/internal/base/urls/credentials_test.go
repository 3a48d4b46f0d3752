package urls

import (
	"errors"
	"io"
	"net/url"
	"testing"
)

func TestHasCredentialInQuery(t *testing.T) {
	for address, want := range map[string]bool{
		"https://git.example/shop?private_token=x":          true,
		"https://git.example/shop?a=b&X-Amz-Signature=x":    true,
		"https://git.example/shop?t=glpat-0123456789abcdef": true,
		"git@git.example:shop?sshkey=x":                     true,
		"https://git.example/shop?ref=main&depth=1":         false,
		"https://git.example/shop?ref=global-fix":           false,
		"https://git.example/shop?token=":                   false,
		"https://git.example/a&token=x":                     false,
		"folder/what?token=x":                               false,
	} {
		if HasCredential(address) != want {
			t.Errorf("HasCredential(%q) = %v", address, !want)
		}
	}
}

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"https://git.example/shop?t=s3cret&u=s3 cret": "https://git.example/shop?***",
		"https://git.example/shop?s3cret":             "https://git.example/shop?***",
		"https://git.example/shop?a=b@c&t=s3cret":     "https://git.example/shop?***",
		"https://s3cret@git.example/shop":             "https://***@git.example/shop",
		"https://ci:12/s3cret@git.example/shop":       "https://***@git.example/shop",
		"https://ci:s3?cret@git.example/shop":         "https://***",
		"ssh://ghp_s3cret@git.example/shop":           "ssh://***@git.example/shop",
		"git@git.example:shop?t=s3cret":               "git@git.example:shop?***",
		"ssh://git@git.example/shop":                  "ssh://git@git.example/shop",
		"folder/what?now":                             "folder/what?now",
	} {
		if got := Redact(address); got != want {
			t.Errorf("Redact(%q) = %q, want %q", address, got, want)
		}
	}
}

func TestRedactText(t *testing.T) {
	for text, want := range map[string]string{
		`Get "https://a.example/b?sig=s3 cret": EOF`:                  `Get "https://a.example/b?***": EOF`,
		"fetch https://s3cret@a.example/b?s3cret: see http://c?d=e.":  "fetch https://***@a.example/b?***: see http://c?***.",
		"(oci://ci:s3cret@a.example:5000/b@sha256:00)":                "(oci://***@a.example:5000/b@sha256:00)",
		"https://ci:s3cret/%@a.example/b is wrong":                    "https://***@a.example/b is wrong",
		`failed to parse Location header "/%zz?sig=s3cret": bad path`: `failed to parse Location header "/%zz?***": bad path`,
	} {
		if got := RedactText(text); got != want || RedactText(got) != want {
			t.Errorf("RedactText(%q) = %q, want %q, also the second time", text, got, want)
		}
	}
	for _, text := range []string{
		"use https://host/path, ssh://git@host/path, git@host:path or a local path",
		"`rc-?build=(x` is not a regular expression",
		"write oci://host[:port][/path]; did you mean https://a.example/b?",
		"https://a.example:8443/b.git//dir@v1 and https://a.example/charts#name",
		`the pattern "^v?(?P<n>\d+)(?=x)"`,
	} {
		if got := RedactText(text); got != text {
			t.Errorf("RedactText(%q) = %q", text, got)
		}
	}
}

func TestRedactError(t *testing.T) {
	err := RedactError(&url.Error{Op: "Get", URL: "https://a.example/b?sig=s3cret", Err: io.EOF})
	if err.Error() != `Get "https://a.example/b?***": EOF` || !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
	if RedactError(nil) != nil {
		t.Error("no error became an error")
	}
}
