package promotion_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

// tagOf has a fixed width, so that sizes compare.
func tagOf(n int) string { return fmt.Sprintf("1.%d.0", 100000+n) }

func (w *world) release(n int) {
	w.now = w.now.Add(time.Minute)
	w.find("web", version(tagOf(n), tagOf(n)))
	w.must(nil, "", "")
}

func (w *world) expect(environment string, n int) {
	w.t.Helper()
	if got := w.current(environment, "web").Tag; got != tagOf(n) {
		w.t.Fatalf("%s runs %q, want %s", environment, got, tagOf(n))
	}
}

func pipeline(t *testing.T, top, staging, prod string) *world {
	w := newWorld(t, parseConfig(t, top, map[string]string{"staging": staging, "prod": prod}))
	w.find("api", version("1.0.0", "api"))
	return w
}

const approvedAfterStaging = `constraints: [{type: depends-on, environment: staging}, {type: manual-judgement}],`

func TestLockStaysSmall(t *testing.T) {
	for name, top := range map[string]string{"alone": "", "together": "together: [web, api],"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := pipeline(t, top, "onFailure: rollback,", approvedAfterStaging)
			// Serial numbers gain digits; nothing else may grow.
			size := func() int { return len(regexp.MustCompile(`serial: \d+`).ReplaceAllString(w.store(), "")) }
			after100, releases := 0, 10_000
			if testing.Short() {
				releases = 300
			}
			for n := 1; n <= releases; n++ {
				w.release(n)
				w.must(recording(map[bool]api.Result{true: api.Failed, false: api.Healthy}[n%4 == 3]), "staging", "")
				if n%4 == 1 {
					w.must((*promotion.Round).Approve, "prod", tagOf(n))
				}
				switch n {
				case 1:
					if _, err := w.run((*promotion.Round).Approve, promotion.Command{Environment: "prod", Artifact: "api"}); err != nil {
						t.Fatal(err)
					}
				case 100:
					after100 = size()
				}
			}
			w.expect("prod", releases-3)
			if got := size(); got > after100 {
				t.Errorf("the lock has %d bytes, and had %d after 100 releases", got, after100)
			}
		})
	}
}

func TestLockForgetsNothingThatIsNeeded(t *testing.T) {
	flood := func(w *world, result api.Result) {
		for n := 10; n < 120; n++ {
			w.release(n)
			if result != "" {
				w.must(recording(result), "staging", "")
			}
		}
		w.store()
	}
	t.Run("what staging proved", func(t *testing.T) {
		w := pipeline(t, "", "", approvedAfterStaging)
		w.release(1)
		w.must(recording(api.Healthy), "staging", "")
		flood(w, api.Failed)
		w.must((*promotion.Round).Approve, "prod", tagOf(1))
		w.expect("prod", 1)
	})
	t.Run("a finished soak", func(t *testing.T) {
		w := pipeline(t, "", "", `constraints: [{type: depends-on, environment: staging, soak: 1h}, {type: manual-judgement}],`)
		w.release(1)
		w.must(recording(api.Healthy), "staging", "")
		w.now = w.now.Add(time.Hour)
		flood(w, api.Healthy)
		w.must((*promotion.Round).Approve, "prod", tagOf(1))
		w.expect("prod", 1)
	})
	t.Run("an approval given ahead", func(t *testing.T) {
		w := pipeline(t, "", "", `constraints: [{type: freeze, until: "2027-02-01T00:00:00Z"}, {type: manual-judgement}],`)
		w.release(1)
		w.must((*promotion.Round).Approve, "prod", tagOf(1))
		flood(w, "")
		w.now = w.now.AddDate(0, 1, 0)
		w.must(nil, "", "")
		w.expect("prod", 1)
	})
	t.Run("a version that is growing old enough", func(t *testing.T) {
		w := pipeline(t, "", "", `constraints: [{type: min-age, duration: 100m}],`)
		flood(w, "")
		w.expect("prod", 10)
	})
	t.Run("a veto", func(t *testing.T) {
		w := pipeline(t, "", "", "")
		w.release(1)
		w.release(2)
		w.must((*promotion.Round).Rollback, "staging", "")
		flood(w, "")
		w.find("web", version(tagOf(200), tagOf(2)))
		w.must(nil, "", "")
		w.expect("dev", 200)
		w.expect("staging", 119)
	})
	t.Run("a rollback's target", func(t *testing.T) {
		w := pipeline(t, "", "", "")
		w.release(1)
		flood(w, api.Failed)
		w.must((*promotion.Round).Rollback, "staging", "")
		w.expect("staging", 1)
	})
}

func TestDecidingLeavesTheOldLockAlone(t *testing.T) {
	w := pipeline(t, "together: [web, api],", "onFailure: rollback,", approvedAfterStaging)
	for n := range 30 {
		w.release(n)
		old, before := *w, new(*w).store()
		w.must(recording(map[bool]api.Result{true: api.Failed, false: api.Healthy}[n%2 == 1]), "staging", "")
		if old.store() != before {
			t.Fatalf("the lock was changed in place by verdict %d", n)
		}
	}
}
