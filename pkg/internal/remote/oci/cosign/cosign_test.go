package cosign

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/keelson-fn/keelson/internal/testbed"
	"github.com/keelson-fn/keelson/pkg/internal/base/signkey"
	"github.com/keelson-fn/keelson/pkg/internal/remote/oci"
)

// What real cosign writes is tested in e2e. These are the registries that it cannot show.
func TestOddRegistries(t *testing.T) {
	seed := sha256.Sum256([]byte("ci"))
	der, _ := x509.MarshalPKIXPublicKey(ed25519.NewKeyFromSeed(seed[:]).Public())
	key, err := signkey.Parse(string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})))
	if err != nil {
		t.Fatal(err)
	}
	digest, absent := "sha256:"+strings.Repeat("a", 64), "sha256:"+strings.Repeat("b", 64)
	list := func(field, fields string, n int) string {
		item := fmt.Sprintf(`{"digest": %q, %s}`, absent, fields)
		return fmt.Sprintf(`{"schemaVersion": 2, %q: [%s]}`, field, strings.Repeat(item+",", n-1)+item)
	}
	layer := `"mediaType": "` + simpleSigningType + `", "size": `
	for name, c := range map[string]struct {
		path, body, link, fails string
		status                  int
	}{
		"no referrers API, said with 405": {path: "/referrers/", status: http.StatusMethodNotAllowed},
		"a referrer that was deleted":     {path: "/referrers/", body: list("manifests", `"size": 1`, 1)},
		"many other referrers":            {path: "/referrers/", body: list("manifests", `"artifactType": "application/spdx+json"`, 2*maxSignatures)},
		"too many signatures":             {path: "/referrers/", body: list("manifests", `"size": 1`, maxSignatures+1), fails: "more than 500"},
		"endless referrers":               {path: "/referrers/", body: `{"schemaVersion": 2}`, link: `<?page=next>; rel="next"`, fails: "does not end"},
		"a huge manifest":                 {path: ".sig", body: strings.Repeat(" ", 5<<20), fails: "limit of 4 MiB"},
		"a huge layer is not fetched":     {path: ".sig", body: list("layers", layer+"2000000", 1)},
		"a lost layer":                    {path: ".sig", body: list("layers", layer+"200", 1), fails: absent},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("DOCKER_CONFIG", t.TempDir())
			server, err := testbed.StartRegistry()
			if err != nil {
				t.Fatal(err)
			}
			defer server.Close()
			if err := server.Sign("shop", digest, "stranger"); err != nil {
				t.Fatal(err)
			}
			server.Wrap(func(next http.Handler) http.Handler {
				return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					if !strings.Contains(r.URL.Path, c.path) {
						next.ServeHTTP(w, r)
						return
					}
					w.Header().Set("Link", c.link)
					w.WriteHeader(max(c.status, http.StatusOK))
					fmt.Fprint(w, c.body)
				})
			})
			signed, err := Signed(t.Context(), oci.New(oci.Options{}), server.Host+"/shop", digest, key)
			if signed || (err != nil) != (c.fails != "") || !strings.Contains(fmt.Sprint(err), c.fails) {
				t.Errorf("signed: %v, %v; want no signature, and the error %q", signed, err, c.fails)
			}
		})
	}
}
