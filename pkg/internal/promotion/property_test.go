package promotion_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

// rules are the gates of one environment, which depends on the one before it.
type rules struct {
	dependsOn, manual, window, freeze, checks, rollback bool
	soak, minAge, minStay                               time.Duration
}

func (r rules) String() string {
	var b strings.Builder
	add := func(on bool, format string, args ...any) {
		if on {
			fmt.Fprintf(&b, format, args...)
		}
	}
	add(r.checks, checks)
	add(r.rollback, "onFailure: rollback,")
	b.WriteString("constraints: [")
	add(r.dependsOn, "{type: depends-on, environment: UPSTREAM, soak: %s},", r.soak)
	add(r.manual, "{type: manual-judgement, timeout: 3h},")
	add(r.window, "{type: allowed-times, tz: UTC, windows: [{hours: 6-15}]},")
	add(r.freeze, `{type: freeze, from: "2027-01-04T11:00:00Z", until: "2027-01-04T13:00:00Z"},`)
	add(r.minAge > 0, "{type: min-age, duration: %s},", r.minAge)
	add(r.minStay > 0, "{type: min-stay, duration: %s},", r.minStay)
	return b.String() + "],"
}

// fact is about one version in one environment.
type fact struct {
	environment, reference string
	version                api.Version
}

// history plays random events, and keeps its own account of them, never trimmed,
// against which each move is judged.
type history struct {
	*world
	random   *rand.Rand
	rules    map[string]rules
	together bool
	log      []string

	rank      map[api.Version][2]int // the tag's number, then the order of pushing
	firstSeen map[api.Version]time.Time
	pushed    map[string][]api.Version
	running   map[[2]string]api.Version
	pins      map[[2]string]api.Version
	vetoed    map[fact]bool // by digest
	approved  map[fact]bool
	ran       map[fact]bool
	verdict   map[fact]api.Result
	healthy   map[fact]bool          // ever
	soaked    map[fact]time.Duration // since its last failure
	sets      map[string]api.Result
	movedAt   map[string]time.Time // unset once there is a verdict
}

func newHistory(t *testing.T, seed uint64) *history {
	h := &history{
		random: rand.New(rand.NewPCG(seed, 0)), rules: map[string]rules{},
		rank: map[api.Version][2]int{}, firstSeen: map[api.Version]time.Time{}, pushed: map[string][]api.Version{},
		running: map[[2]string]api.Version{}, pins: map[[2]string]api.Version{}, vetoed: map[fact]bool{}, approved: map[fact]bool{},
		ran: map[fact]bool{}, verdict: map[fact]api.Result{}, healthy: map[fact]bool{}, soaked: map[fact]time.Duration{},
		sets: map[string]api.Result{}, movedAt: map[string]time.Time{},
	}
	oneIn := func(n int) bool { return h.random.IntN(n) == 0 }
	duration := func() time.Duration { return map[bool]time.Duration{true: 30 * time.Minute}[oneIn(4)] }
	fields := map[string]string{}
	for i, name := range environments {
		r := rules{i > 0 && !oneIn(5), oneIn(4), oneIn(6), oneIn(6), oneIn(3), oneIn(2), duration(), duration(), duration()}
		h.rules[name], fields[name] = r, strings.Replace(r.String(), "UPSTREAM", environments[max(0, i-1)], 1)
	}
	h.together = oneIn(3)
	h.log = []string{fmt.Sprint("seed ", seed, " together ", h.together, " ", fields)}
	h.world = newWorld(t, parseConfig(t, map[bool]string{true: "together: [web, api],"}[h.together], fields))
	return h
}

func (h *history) failf(format string, args ...any) {
	h.t.Helper()
	h.t.Fatalf("%s\n%s\n%s", fmt.Sprintf(format, args...), strings.Join(h.log, "\n"), h.store())
}

func pick[T any](h *history, list []T) T { return list[h.random.IntN(len(list))] }

func (h *history) push(reference string, number int, content string) {
	v := version(fmt.Sprintf("1.%d.0", number), reference+content)
	if _, seen := h.rank[v]; !seen {
		h.rank[v], h.firstSeen[v] = [2]int{number, len(h.rank)}, h.now
		h.pushed[reference] = append(h.pushed[reference], v)
		h.find(reference, v)
	}
	h.log = append(h.log, "push "+reference+" "+v.Short())
}

func (h *history) wait(d time.Duration) {
	for key, v := range h.running {
		if f := (fact{key[0], key[1], v}); h.verdict[f] == api.Healthy {
			h.soaked[f] += d
		}
	}
	h.now = h.now.Add(d)
	h.log = append(h.log, "wait "+d.String())
}

func (h *history) setOf(environment string) string {
	return fmt.Sprint(h.running[[2]string{environment, "web"}], h.running[[2]string{environment, "api"}])
}

func digestOf(f fact) fact {
	f.version.Tag = ""
	return f
}

// command runs an edit. If it is accepted, note adds it to the account.
func (h *history) command(name string, e edit, f fact, note func()) {
	r := promotion.Command{Environment: f.environment, Artifact: f.reference}
	if f.version != (api.Version{}) {
		r.Version = f.version.String()
	}
	outcome, err := h.run(e, r)
	if err != nil {
		return
	}
	h.log = append(h.log, fmt.Sprint(name, " ", f.environment, " ", f.reference, " ", f.version.Short(), " ", outcome.Moves))
	note()
	h.judge(outcome)
}

func (h *history) update() { h.command("update", nil, fact{}, func() {}) }

func (h *history) record(environment string, result api.Result) {
	h.command(string(result), recording(result), fact{environment: environment}, func() {
		delete(h.movedAt, environment)
		h.sets[environment+h.setOf(environment)] = result
		for _, reference := range references {
			f := fact{environment, reference, h.running[[2]string{environment, reference}]}
			if h.verdict[f] = result; result == api.Failed {
				h.soaked[f] = 0
			} else {
				h.healthy[f] = true
			}
		}
	})
}

func (h *history) approve(f fact) {
	h.command("approve", (*promotion.Round).Approve, f, func() { h.approved[f] = true })
}

func (h *history) unpin(f fact) {
	f.version = api.Version{}
	h.command("unpin", (*promotion.Round).Unpin, f, func() { delete(h.pins, [2]string{f.environment, f.reference}) })
}

func (h *history) step() {
	reference := pick(h, references)
	pushed := h.pushed[reference]
	f := fact{pick(h, environments), reference, pick(h, pushed[max(0, len(pushed)-3):])}
	key := [2]string{f.environment, reference}
	switch n := h.random.IntN(100); {
	case n < 15:
		h.push(reference, len(h.rank), fmt.Sprint(len(h.rank)))
		h.update()
	case n < 19: // a tag moves
		h.push(reference, h.rank[f.version][0], fmt.Sprint(len(h.rank)))
		h.update()
	case n < 22: // an old image gets a new tag
		h.push(reference, len(h.rank), fmt.Sprint(h.rank[f.version][1]))
		h.update()
	case n < 45:
		h.record(f.environment, api.Healthy)
	case n < 53:
		h.record(f.environment, api.Failed)
	case n < 65:
		h.approve(f)
	case n < 67:
		h.command("reject", (*promotion.Round).Reject, f, func() { h.approved[f] = false })
	case n < 71:
		h.command("pin", (*promotion.Round).Pin, f, func() { h.pins[key] = f.version })
	case n < 76:
		h.unpin(f)
	case n < 80:
		h.command("veto", (*promotion.Round).Veto, f, func() { h.vetoed[digestOf(f)] = true })
	case n < 83:
		f.version = h.running[key]
		h.command("rollback", (*promotion.Round).Rollback, f, func() { h.vetoed[digestOf(f)] = true })
	case n < 86:
		h.command("unveto", (*promotion.Round).Unveto, f, func() { delete(h.vetoed, digestOf(f)) })
	default:
		h.wait(pick(h, []time.Duration{time.Minute, 11 * time.Minute, 31 * time.Minute, 5 * time.Hour}))
		h.update()
	}
}

// judge checks the properties after a decision.
func (h *history) judge(outcome *promotion.Outcome) {
	wasVetoed := map[string]bool{}
	for key, v := range h.running {
		f := fact{key[0], key[1], v}
		if veto := h.lock.Track(key[0], key[1]).Veto(v); veto != nil && veto.Automatic && !h.vetoed[digestOf(f)] {
			if !h.rules[key[0]].rollback || h.verdict[f] != api.Failed || h.healthy[f] {
				h.failf("%v was rolled back without cause", f)
			}
			h.vetoed[digestOf(f)] = true
		}
		wasVetoed[key[0]+key[1]] = h.vetoed[digestOf(f)]
	}
	for _, m := range outcome.Moves {
		h.running[[2]string{m.Environment, m.Reference}] = m.To
	}
	for _, m := range outcome.Moves {
		f := fact{m.Environment, m.Reference, m.To}
		forced := wasVetoed[m.Environment+m.Reference] || h.together && (wasVetoed[m.Environment+"web"] || wasVetoed[m.Environment+"api"])
		from, to := h.rank[m.From], h.rank[m.To]
		switch pin, pinned := h.pins[[2]string{m.Environment, m.Reference}]; {
		case pinned && pin == m.To:
		case pinned:
			h.failf("%v left its pin", m)
		case forced && m.Via == api.ViaVeto && h.ran[f]:
		case !forced && m.From.Tag != "" && cmp.Or(cmp.Compare(to[0], from[0]), cmp.Compare(to[1], from[1])) < 0:
			h.failf("%v goes down unasked", m)
		default:
			if gate := h.closedGate(f); gate != "" {
				h.failf("%v skipped %s", m, gate)
			}
		}
	}
	for _, m := range outcome.Moves {
		h.movedAt[m.Environment], h.ran[fact{m.Environment, m.Reference, m.To}] = h.now, true
	}
	for key, v := range h.running {
		if h.current(key[0], key[1]) != v || h.vetoed[digestOf(fact{key[0], key[1], v})] {
			h.failf("%v runs %v, which is vetoed or was not announced", key, h.current(key[0], key[1]))
		}
	}
	if twice := promotion.Decide(h.config, h.lock, h.now).Lock; !reflect.DeepEqual(h.lock, twice) {
		again := world{t: h.t, lock: twice}
		if diff := udiff.Unified("once", "twice", h.store(), again.store()); diff != "" {
			h.failf("a second promote changed the lock:\n%s", diff)
		}
	}
}

func (h *history) closedGate(f fact) string {
	r, i := h.rules[f.environment], slices.Index(environments, f.environment)
	for up := i; h.rules[environments[up]].dependsOn; up-- {
		if h.vetoed[digestOf(fact{environments[up-1], f.reference, f.version})] {
			return "a veto upstream"
		}
	}
	upstream := fact{environments[max(0, i-1)], f.reference, f.version}
	movedAt, pending := h.movedAt[f.environment]
	complete := h.everyArtifactRan(f.environment)
	switch {
	case r.dependsOn && (h.verdict[upstream] != api.Healthy || h.soaked[upstream] < r.soak):
		return "depends-on"
	case r.dependsOn && h.together && h.sets[upstream.environment+h.setOf(f.environment)] != api.Healthy:
		return "together"
	case r.manual && !h.approved[f]:
		return "manual-judgement"
	case r.window && (h.now.Hour() < 6 || h.now.Hour() >= 15):
		return "allowed-times"
	case r.freeze && h.now.Day() == 4 && h.now.Hour() >= 11 && h.now.Hour() < 13:
		return "freeze"
	case h.now.Sub(h.firstSeen[f.version]) < r.minAge:
		return "min-age"
	case r.checks && complete && pending && h.now.Sub(movedAt) < 10*time.Minute:
		return "the wait for a verdict"
	}
	return ""
}

func (h *history) everyArtifactRan(environment string) bool {
	return !slices.ContainsFunc(references, func(reference string) bool {
		return !slices.ContainsFunc(h.pushed[reference], func(v api.Version) bool { return h.ran[fact{environment, reference, v}] })
	})
}

// finish releases both artifacts, and expects that to arrive everywhere.
func (h *history) finish() {
	for _, reference := range references {
		h.push(reference, len(h.rank), fmt.Sprint(len(h.rank)))
	}
	h.update()
	last := func(environment, reference string) fact {
		return fact{environment, reference, h.pushed[reference][len(h.pushed[reference])-1]}
	}
	for _, environment := range environments {
		for _, reference := range references {
			h.unpin(last(environment, reference))
			h.approve(last(environment, reference))
		}
	}
	for _, environment := range environments {
		for round := 0; h.current(environment, "web") != last(environment, "web").version || h.current(environment, "api") != last(environment, "api").version; round++ {
			if round == 12 {
				h.failf("the last release has not arrived in %s", environment)
			}
			h.wait(5 * time.Hour)
			h.update()
		}
		h.record(environment, api.Healthy)
	}
}

func TestRandomHistories(t *testing.T) {
	const shards = 4
	histories := uint64(2000)
	if testing.Short() {
		histories = 100
	}
	for shard := range uint64(shards) {
		t.Run(fmt.Sprint(shard), func(t *testing.T) {
			t.Parallel()
			for seed := shard; seed < histories; seed += shards {
				h := newHistory(t, seed)
				for _, reference := range references {
					h.push(reference, 0, fmt.Sprint(len(h.rank)))
				}
				h.update()
				// Some histories are long enough for the lock to start forgetting.
				for range map[bool]int{true: 200, false: 20}[seed%100 == 0] {
					h.step()
				}
				h.store()
				h.finish()
			}
		})
	}
}
