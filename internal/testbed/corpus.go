package testbed

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Corpus returns the folder of other projects' files that $KEELSON_CORPUS names.
// The repository does not hold them, so the test is skipped when the variable is
// unset, even with KEELSON_REQUIRE_TOOLS. It fails when the variable is wrong.
func Corpus(t testing.TB) string {
	t.Helper()
	dir, err := FindCorpus()
	if err != nil {
		t.Fatal(err)
	}
	if dir == "" {
		t.Skip("KEELSON_CORPUS is not set")
	}
	return dir
}

// FindCorpus is Corpus for a caller that goes on without the corpus. It returns
// "" when $KEELSON_CORPUS is unset.
func FindCorpus() (string, error) {
	dir := os.Getenv("KEELSON_CORPUS")
	if dir == "" {
		return "", nil
	}
	for _, project := range []string{"fiaas", "kube-aws", "managed-delivery", "seek"} {
		if _, err := os.Stat(filepath.Join(dir, project)); err != nil {
			return "", fmt.Errorf("KEELSON_CORPUS does not name the corpus: %w; give its absolute path, or unset the variable", err)
		}
	}
	return dir, nil
}
