package e2e

import (
	"strings"
	"testing"
)

// TestSchemaCasesAreTheServers shows that what pkg/fn/validate/internal/schema's own tests expect is true.
func TestSchemaCasesAreTheServers(t *testing.T) {
	t.Parallel()
	const dir = "../pkg/fn/validate/internal/schema/testdata"
	c := startBareCluster(t)
	c.installFluxAPIs(t)
	c.apply(t, readFile(t, dir, "widget.yaml"))
	eventually(t, "widgets are served", func() error {
		_, err := c.send(t.Context(), "GET", "/apis/example.com/v1/widgets", "", "")
		return err
	})
	var collection, frame string
	for line := range strings.Lines(readFile(t, dir, "cases.txt")) {
		if rest, ok := strings.CutPrefix(line, "in "); ok {
			collection, frame, _ = strings.Cut(rest, " ")
		}
		fields, want, ok := strings.Cut(strings.TrimSpace(line), " => ")
		if !ok || line[0] == '#' {
			continue
		}
		_, err := c.send(t.Context(), "PATCH", collection+"/a"+asFlux+"&dryRun=All", "application/apply-patch+yaml", strings.Replace(frame, "@", fields, 1))
		if (err == nil) != (want == "ok") {
			t.Errorf("%s: the server says %v, want %s", fields, err, want)
		}
	}
}
