package testbed

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// recorder notes a skip or a failure, and keeps it from the real test.
type recorder struct {
	testing.TB
	outcome string
}

func (r *recorder) Skip(...any)  { r.stop("skipped") }
func (r *recorder) Fatal(...any) { r.stop("failed") }

func (r *recorder) stop(outcome string) {
	r.outcome = outcome
	runtime.Goexit()
}

func outcomeOf(t *testing.T, test func(testing.TB)) string {
	r := &recorder{TB: t, outcome: "ran"}
	var group sync.WaitGroup
	group.Go(func() { test(r) })
	group.Wait()
	return r.outcome
}

func TestCorpusIsOptionalButNeverWrong(t *testing.T) {
	corpus := t.TempDir()
	for _, project := range []string{"fiaas", "kube-aws", "managed-delivery", "seek"} {
		must(0, os.Mkdir(filepath.Join(corpus, project), 0o755))
	}
	for _, required := range []string{"", "1"} {
		t.Setenv("KEELSON_REQUIRE_TOOLS", required)
		for dir, want := range map[string]string{"": "skipped", corpus: "ran", t.TempDir(): "failed", filepath.Join(corpus, "absent"): "failed"} {
			t.Setenv("KEELSON_CORPUS", dir)
			if got := outcomeOf(t, func(t testing.TB) { Corpus(t) }); got != want {
				t.Errorf("KEELSON_CORPUS=%q KEELSON_REQUIRE_TOOLS=%q: the test %s, want %s", dir, required, got, want)
			}
		}
	}
}

func TestFIAASCasesSkipWithoutTheCorpusInCI(t *testing.T) {
	t.Setenv("KEELSON_REQUIRE_TOOLS", "1")
	t.Setenv("KEELSON_CORPUS", "")
	if got := outcomeOf(t, func(t testing.TB) { FIAASCases(t) }); got != "skipped" {
		t.Errorf("the test %s, want skipped", got)
	}
}
