package hashdependency_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-fn/keelson/internal/testbed"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// TestCorpus runs the cases of kpt.seek.com's own function.
func TestCorpus(t *testing.T) {
	corpus := testbed.Corpus(t)
	inputs, _ := filepath.Glob(filepath.Join(corpus, "seek", "hash_dependency", "*", "input.yaml"))
	if len(inputs) == 0 {
		t.Fatalf("%s has no cases", corpus)
	}
	for _, input := range inputs {
		dir := filepath.Dir(input)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			stdout, stderr, code := serve(read(t, input))
			if message, err := os.ReadFile(filepath.Join(dir, "error.yaml")); err == nil {
				if code == 0 || !strings.Contains(stderr, strings.TrimSpace(string(message))) {
					t.Errorf("exit code %d: %s\nwant: %s", code, stderr, message)
				}
				return
			}
			want := read(t, filepath.Join(dir, "expected.yaml"))
			if code != 0 || node.Hash(itemsOf(t, stdout)...) != node.Hash(itemsOf(t, want)...) {
				t.Errorf("exit code %d: %s\n%s\nwant:\n%s", code, stderr, stdout, want)
			}
		})
	}
}

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
