package urls

import "testing"

func TestWithScheme(t *testing.T) {
	for url, want := range map[string]string{
		"git@git.example:acme/shop.git": "ssh://git@git.example/acme/shop.git",
		"deploy@git.example:/srv/shop":  "ssh://deploy@git.example/srv/shop",
		"git@[::1]:shop":                "ssh://git@[::1]/shop",
	} {
		if got := WithScheme(url); got != want {
			t.Errorf("WithScheme(%q) = %q, want %q", url, got, want)
		}
	}
	for _, url := range []string{"", "ssh://git@git.example:22/shop", "https://me@git.example:8443/shop", "./a@b:c", "git@git.example"} {
		if got := WithScheme(url); got != url {
			t.Errorf("WithScheme(%q) = %q", url, got)
		}
	}
}

func TestHasCredential(t *testing.T) {
	for url, want := range map[string]bool{
		"https://me:pw@git.example/shop": true, "ssh://git:pw@git.example/shop": true, "https://me:p@w@git.example/shop": true,
		"https://ghp_abc@git.example/shop": true, "https://:pw@git.example": true,
		"https://me@git.example:8443/shop": false, "ssh://git@git.example:22/a@b": false, "git@git.example:shop": false,
		"https://git.example:8443/a@b": false,
	} {
		if HasCredential(url) != want {
			t.Errorf("HasCredential(%q) = %v", url, !want)
		}
	}
}
