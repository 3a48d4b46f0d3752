package testbed

import (
	"os"
	"os/exec"
	"testing"
)

// Tool returns the path of a program on PATH. If the program is missing, the test
// is skipped, or fails when KEELSON_REQUIRE_TOOLS is set.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err == nil {
		return path
	}
	if os.Getenv("KEELSON_REQUIRE_TOOLS") != "" {
		t.Fatalf("%s is not on PATH, and KEELSON_REQUIRE_TOOLS is set", name)
	}
	t.Skipf("%s is not on PATH", name)
	return ""
}
