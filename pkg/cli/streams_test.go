package cli_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/keelson-fn/keelson/pkg/cli"
)

// fullDisk is a stream that takes nothing.
type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestAResultThatCannotBePrintedFailsTheCommand(t *testing.T) {
	t.Parallel()
	const shop = "../../examples/shop"
	for _, args := range [][]string{
		{"status", shop}, {"status", shop, "--format", "markdown"}, {"status", shop, "--format", "json"}, {"status", shop, "--format", "html"},
		{"explain", shop, "--env", "prod"}, {"render", shop}, {"check", shop, "--format", "markdown"},
		{"check", shop, "--out", t.TempDir()}, {"plugin", "list", shop}, {"schema"}, {"version"}, {"--help"},
	} {
		var stderr strings.Builder
		code := cli.Main(args, nil, fullDisk{}, &stderr)
		if code != 2 || !strings.Contains(stderr.String(), syscall.ENOSPC.Error()) {
			t.Errorf("%q exits with %d, and says: %s", args, code, &stderr)
		}
	}
}
