package pluginstore

import "testing"

func TestParseAddress(t *testing.T) {
	for address, want := range map[string][3]string{
		"https://example.com/a.git//x/y@v1":         {"https://example.com/a.git", "x/y", "v1"},
		"https://example.com/a.git//x/@feature/new": {"https://example.com/a.git", "x", "feature/new"},
		"https://example.com/a.git@v1":              {"https://example.com/a.git", ".", "v1"},
		"ssh://git@example.com:22/a.git//x":         {"ssh://git@example.com:22/a.git", "x", ""},
		"git@example.com:a.git":                     {"git@example.com:a.git", ".", ""},
		"git@example.com:acme/a.git//x@x@1.0":       {"git@example.com:acme/a.git", "x", "x@1.0"},
		"file:///srv/a//x@main":                     {"file:///srv/a", "x", "main"},
		"../me@work/a//x@main":                      {"../me@work/a", "x", "main"},
	} {
		if r := parseAddress(address); [3]string{r.Repo, r.Directory, r.Ref} != want {
			t.Errorf("%s gives %+v, want %q", address, r, want)
		}
	}
}
