package promotion_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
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

// setFact is about the versions of both artifacts together in one environment.
type setFact struct {
	environment string
	web, api    api.Version
}

// stay is what a version or a set has shown in an environment.
type stay struct {
	verdict     api.Result // the latest
	everHealthy bool
	soaking     bool          // from a healthy verdict until it fails or is replaced
	soaked      time.Duration // since its last failure
}

func (s stay) after(verdict api.Result) stay {
	if verdict == api.Failed {
		return stay{verdict: verdict, everHealthy: s.everHealthy}
	}
	return stay{verdict: verdict, everHealthy: true, soaking: true, soaked: s.soaked}
}

func (s stay) replaced() stay {
	s.soaking = false
	return s
}

func soakAll[K comparable](stays map[K]stay, d time.Duration) {
	for key, s := range stays {
		if s.soaking {
			s.soaked += d
			stays[key] = s
		}
	}
}

// verdictTimeout is the default of an environment's timeout.
const verdictTimeout = 10 * time.Minute

// history plays random events, and keeps its own model of them, never trimmed,
// against which each command and each move is judged.
type history struct {
	*world
	random   *rand.Rand
	rules    map[string]rules
	together bool
	log      []string
	accepted map[string]int // by kind of command

	rank      map[api.Version][2]int // the tag's number, then the order of pushing
	firstSeen map[api.Version]time.Time
	pushed    map[string][]api.Version
	running   map[[2]string]api.Version
	pins      map[[2]string]api.Version
	vetoed    map[fact]bool        // by digest
	vetoedAs  map[fact]api.Version // by digest, the version that the veto named
	approved  map[fact]bool
	ran       map[fact]bool
	blamed    map[fact]bool // it failed, and no other artifact's new version explains that
	stays     map[fact]stay
	sets      map[setFact]stay
	movedAt   map[string]time.Time // unset once there is a verdict
}

func newHistory(t *testing.T, seed uint64) *history {
	h := &history{
		random: rand.New(rand.NewPCG(seed, 0)), rules: map[string]rules{}, accepted: map[string]int{},
		rank: map[api.Version][2]int{}, firstSeen: map[api.Version]time.Time{}, pushed: map[string][]api.Version{},
		running: map[[2]string]api.Version{}, pins: map[[2]string]api.Version{}, vetoed: map[fact]bool{}, approved: map[fact]bool{},
		ran: map[fact]bool{}, vetoedAs: map[fact]api.Version{}, blamed: map[fact]bool{}, stays: map[fact]stay{},
		sets: map[setFact]stay{}, movedAt: map[string]time.Time{},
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
	soakAll(h.stays, d)
	soakAll(h.sets, d)
	h.now = h.now.Add(d)
	h.log = append(h.log, "wait "+d.String())
}

// runs returns what the model says an environment runs of an artifact. The version is zero before the first.
func (h *history) runs(environment, reference string) fact {
	return fact{environment, reference, h.running[[2]string{environment, reference}]}
}

func (h *history) setOf(environment string) setFact {
	return setFact{environment, h.runs(environment, "web").version, h.runs(environment, "api").version}
}

func (h *history) isLower(a, b api.Version) bool {
	return cmp.Or(cmp.Compare(h.rank[a][0], h.rank[b][0]), cmp.Compare(h.rank[a][1], h.rank[b][1])) < 0
}

func (h *history) isVetoedUpstream(f fact) bool {
	for i := slices.Index(environments, f.environment); h.rules[environments[i]].dependsOn; i-- {
		if h.vetoed[digestOf(fact{environments[i-1], f.reference, f.version})] {
			return true
		}
	}
	return false
}

// vetoedVersions lists the vetoed digests under every tag, in a fixed order, so that a seed always gives the same history.
func (h *history) vetoedVersions() []fact {
	var list []fact
	for _, environment := range environments {
		for _, reference := range references {
			for _, v := range h.pushed[reference] {
				if f := (fact{environment, reference, v}); h.vetoed[digestOf(f)] {
					list = append(list, f)
				}
			}
		}
	}
	return list
}

func (h *history) noteVeto(f fact) {
	if !h.vetoed[digestOf(f)] {
		h.vetoed[digestOf(f)] = true
		h.vetoedAs[digestOf(f)] = f.version
	}
}

// noteUnveto also forgives the digest's failures, under every tag.
func (h *history) noteUnveto(f fact) {
	delete(h.vetoed, digestOf(f))
	maps.DeleteFunc(h.blamed, func(failed fact, _ bool) bool { return digestOf(failed) == digestOf(f) })
}

// isForgotten is the one question that whyRefused puts to the lock, which trims versions that the model keeps.
func (h *history) isForgotten(f fact) bool {
	return h.lock.Artifacts[f.reference].Find(f.version) == nil
}

// canRollBack reports whether an environment has an earlier version to return to from the current one.
func (h *history) canRollBack(current fact) bool {
	return slices.ContainsFunc(h.pushed[current.reference], func(v api.Version) bool {
		f := fact{current.environment, current.reference, v}
		return h.ran[f] && v.Digest != current.version.Digest && !h.blamed[f] &&
			!h.vetoed[digestOf(f)] && !h.isVetoedUpstream(f) && !h.isForgotten(f)
	})
}

// commandKinds are the commands that a history gives. "healthy" and "failed" are the two results of record.
var commandKinds = []string{"update", "healthy", "failed", "approve", "reject", "pin", "unpin", "veto", "rollback", "unveto"}

// whyRefused returns why a command must be refused, or "" if it must be accepted.
func (h *history) whyRefused(kind string, f fact) string {
	current := h.runs(f.environment, f.reference)
	pin, pinned := h.pins[[2]string{f.environment, f.reference}]
	vetoed := h.vetoed[digestOf(f)]
	switch kind {
	case "healthy", "failed":
		if !h.everyArtifactRan(f.environment) {
			return "an artifact has no version yet"
		}
	case "approve", "reject":
		switch {
		case !h.rules[f.environment].manual:
			return "there is no manual-judgement"
		case h.isForgotten(f):
			return "the lock has forgotten the version"
		case kind == "reject" && f == current:
			return "the version runs already"
		case kind == "approve" && vetoed:
			return "the version is vetoed"
		case kind == "approve" && !pinned && h.ran[current] && h.isLower(f.version, current.version):
			return "the version is lower than the current one"
		}
	case "pin":
		switch {
		case h.isForgotten(f):
			return "the lock has forgotten the version"
		case vetoed:
			return "the version is vetoed"
		}
	case "unpin":
		if !pinned {
			return "nothing is pinned"
		}
	case "veto", "rollback":
		switch {
		case kind == "rollback" && !h.ran[current]:
			return "nothing runs yet"
		case h.isForgotten(f):
			return "the lock has forgotten the version"
		case pinned && pin.Digest == f.version.Digest:
			return "the digest is pinned"
		case digestOf(f) == digestOf(current) && !h.canRollBack(current):
			return "there is nothing to return to"
		}
	case "unveto":
		switch {
		case !vetoed:
			return "the version is not vetoed"
		case h.isForgotten(f) && h.vetoedAs[digestOf(f)] != f.version:
			return "the lock has forgotten this tag of the vetoed digest"
		}
	}
	return ""
}

func digestOf(f fact) fact {
	f.version.Tag = ""
	return f
}

// command runs an edit, which must be accepted or refused as the model says.
// If it is accepted, note adds it to the model.
func (h *history) command(kind string, e edit, f fact, note func()) {
	cmd := promotion.Command{Environment: f.environment, Artifact: f.reference}
	if f.version != (api.Version{}) {
		cmd.Version = f.version.String()
	}
	refusal := h.whyRefused(kind, f)
	outcome, err := h.run(e, cmd)
	switch {
	case err != nil && refusal == "":
		h.failf("%s %v must be accepted, but was refused: %v", kind, f, err)
	case err == nil && refusal != "":
		h.failf("%s %v was accepted, although %s", kind, f, refusal)
	case err != nil:
		return
	}
	h.accepted[kind]++
	h.log = append(h.log, fmt.Sprint(kind, " ", f.environment, " ", f.reference, " ", f.version.Short(), " ", outcome.Moves))
	note()
	h.judge(outcome)
}

func (h *history) update() { h.command("update", nil, fact{}, func() {}) }

func (h *history) record(environment string, result api.Result) {
	h.command(string(result), recording(result), fact{environment: environment}, func() {
		delete(h.movedAt, environment)
		set := h.setOf(environment)
		somethingIsNew := h.together && !h.sets[set].everHealthy ||
			slices.ContainsFunc(references, func(reference string) bool { return !h.stays[h.runs(environment, reference)].everHealthy })
		h.sets[set] = h.sets[set].after(result)
		for _, reference := range references {
			f := h.runs(environment, reference)
			isBystander := somethingIsNew && h.stays[f].everHealthy
			h.blamed[f] = result == api.Failed && !isBystander
			h.stays[f] = h.stays[f].after(result)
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
		h.command("veto", (*promotion.Round).Veto, f, func() { h.noteVeto(f) })
	case n < 83:
		f.version = h.running[key]
		h.command("rollback", (*promotion.Round).Rollback, f, func() { h.noteVeto(f) })
	case n < 86:
		// A version that is picked blindly is hardly ever vetoed.
		if vetoed := h.vetoedVersions(); len(vetoed) > 0 && h.random.IntN(4) > 0 {
			f = pick(h, vetoed)
		}
		h.command("unveto", (*promotion.Round).Unveto, f, func() { h.noteUnveto(f) })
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
			if !h.rules[key[0]].rollback || h.stays[f].verdict != api.Failed || h.stays[f].everHealthy {
				h.failf("%v was rolled back without cause", f)
			}
			h.noteVeto(f)
		}
		wasVetoed[key[0]+key[1]] = h.vetoed[digestOf(f)]
	}
	setsBefore := map[string]setFact{}
	movedToPin := map[string]bool{}
	for _, m := range outcome.Moves {
		setsBefore[m.Environment] = h.setOf(m.Environment)
		movedToPin[m.Environment] = movedToPin[m.Environment] || h.pins[[2]string{m.Environment, m.Reference}] == m.To
	}
	for _, m := range outcome.Moves {
		h.running[[2]string{m.Environment, m.Reference}] = m.To
	}
	for _, m := range outcome.Moves {
		f := fact{m.Environment, m.Reference, m.To}
		forced := wasVetoed[m.Environment+m.Reference] || h.together && (wasVetoed[m.Environment+"web"] || wasVetoed[m.Environment+"api"])
		// A veto or a pin may have moved the group first, and the moves do not show where
		// to. Then, and for a first version, the model knows of no stay that min-stay protects.
		var replaced *stay
		switch before := setsBefore[m.Environment]; {
		case forced, m.From.Tag == "":
		case !h.together:
			replaced = new(h.stays[fact{m.Environment, m.Reference, m.From}])
		case !movedToPin[m.Environment] && before.web.Tag != "" && before.api.Tag != "":
			replaced = new(h.sets[before])
		}
		switch pin, pinned := h.pins[[2]string{m.Environment, m.Reference}]; {
		case pinned && pin == m.To:
		case pinned:
			h.failf("%v left its pin", m)
		case forced && m.Via == api.ViaVeto && h.ran[f]:
		case !forced && m.From.Tag != "" && h.isLower(m.To, m.From):
			h.failf("%v goes down unasked", m)
		default:
			if gate := h.closedGate(f, replaced); gate != "" {
				h.failf("%v skipped %s", m, gate)
			}
		}
	}
	for _, m := range outcome.Moves {
		h.movedAt[m.Environment], h.ran[fact{m.Environment, m.Reference, m.To}] = h.now, true
		from, before := fact{m.Environment, m.Reference, m.From}, setsBefore[m.Environment]
		h.stays[from] = h.stays[from].replaced()
		h.sets[before] = h.sets[before].replaced()
	}
	for key, v := range h.running {
		if h.current(key[0], key[1]) != v || h.vetoed[digestOf(fact{key[0], key[1], v})] {
			h.failf("%v runs %v, which is vetoed or was not announced", key, h.current(key[0], key[1]))
		}
	}
	if twice := promotion.Promote(h.config, h.lock, h.now).Lock; !reflect.DeepEqual(h.lock, twice) {
		again := world{t: h.t, lock: twice}
		if diff := udiff.Unified("once", "twice", h.store(), again.store()); diff != "" {
			h.failf("a second promote changed the lock:\n%s", diff)
		}
	}
}

// closedGate names a gate that should have kept a version out, or returns "".
// replaced is the stay of the version or set that had to make way, and may be nil.
func (h *history) closedGate(f fact, replaced *stay) string {
	r, i := h.rules[f.environment], slices.Index(environments, f.environment)
	upstream := fact{environments[max(0, i-1)], f.reference, f.version}
	movedAt, pending := h.movedAt[f.environment]
	awaitsVerdict := pending && h.now.Sub(movedAt) < verdictTimeout
	upstreamSet := h.setOf(f.environment)
	upstreamSet.environment = upstream.environment
	switch {
	case h.isVetoedUpstream(f):
		return "a veto upstream"
	case r.dependsOn && (h.stays[upstream].verdict != api.Healthy || h.stays[upstream].soaked < r.soak):
		return "depends-on"
	case r.dependsOn && h.together && h.sets[upstreamSet].verdict != api.Healthy:
		return "together"
	case r.manual && !h.approved[f]:
		return "manual-judgement"
	case r.window && (h.now.Hour() < 6 || h.now.Hour() >= 15):
		return "allowed-times"
	case r.freeze && h.now.Day() == 4 && h.now.Hour() >= 11 && h.now.Hour() < 13:
		return "freeze"
	case h.now.Sub(h.firstSeen[f.version]) < r.minAge:
		return "min-age"
	case replaced != nil && replaced.soaked < r.minStay && replaced.soaking:
		return "min-stay"
	case replaced != nil && replaced.soaked < r.minStay && awaitsVerdict:
		return "min-stay's wait for a verdict"
	case r.checks && h.everyArtifactRan(f.environment) && awaitsVerdict:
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
	var mutex sync.Mutex
	played, accepted := 0, map[string]int{}
	t.Cleanup(func() { // which runs when all shards are done
		t.Logf("%d histories accepted %v", played, accepted)
		for _, kind := range commandKinds {
			if want := played / 20; accepted[kind] < want && !t.Failed() {
				t.Errorf("%s was accepted %d times, want at least %d; the histories hardly test it", kind, accepted[kind], want)
			}
		}
	})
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
				mutex.Lock()
				played++
				for kind, n := range h.accepted {
					accepted[kind] += n
				}
				mutex.Unlock()
			}
		})
	}
}
