package health_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	k8syaml "sigs.k8s.io/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/output/flux"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/internal/promotion/health"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
	"github.com/keelson-fn/keelson/pkg/render"
)

// These tests cover the states that real Flux passes through too quickly for
// e2e to catch, and those of several clusters.

const config = `
name: shop
application: shop
artifacts: [{type: docker, name: registry.test/shop, reference: web, tagVersionStrategy: semver-tag}]
environments:
- name: dev
  locations: {accounts: [eu]}
  onFailure: rollback
  resources:
  - {kind: k8s/resource@v1, spec: {container: {reference: web}, template: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: web}]}}}}
  verifyWith: [{type: k8s/job@v1, manifest: {spec: {template: {spec: {containers: [{name: a, image: test}]}}}}}]
- name: prod
  locations: {account: prod}
  constraints: [{type: depends-on, environment: dev, soak: 1h}]
  resources:
  - {kind: k8s/resource@v1, spec: {container: {reference: web}, template: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: web}]}}}}
`

// scene is a config with its lock, and one fake cluster per account.
type scene struct {
	t        *testing.T
	unit     *krm.Unit
	now      time.Time
	clusters map[string]fake
}

// fake holds objects by resource and name.
type fake map[string]map[string]map[string]any

func (f fake) List(_ context.Context, _, resource, _ string) ([]json.RawMessage, error) {
	var items []json.RawMessage
	for _, o := range f[resource] {
		item, err := json.Marshal(o)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func newScene(t *testing.T, replacements ...string) *scene {
	s := &scene{t: t, now: time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC), clusters: map[string]fake{}}
	s.configure(replacements...)
	s.unit.Lock = &api.DeliveryLock{Artifacts: map[string]*api.ArtifactLock{"web": {Repository: "registry.test/shop"}}}
	s.release(1)
	return s
}

func (s *scene) configure(replacements ...string) {
	text := strings.NewReplacer(replacements...).Replace(config)
	u := source.Read(fstest.MapFS{"delivery.yaml": {Data: []byte(text)}}, krmfile.Everything).Units()[0]
	if len(u.Findings) > 0 {
		s.t.Fatal(u.Findings)
	}
	if s.unit != nil {
		u.Lock = s.unit.Lock
	}
	s.unit = u
}

func (s *scene) release(n int) {
	a := s.unit.Lock.Artifacts["web"]
	v := api.Version{Tag: fmt.Sprintf("1.%d.0", n), Digest: fmt.Sprintf("sha256:%064d", n)}
	a.Versions = append([]*api.Release{{Version: v, Repository: a.Repository, Serial: n}}, a.Versions...)
	s.promote()
}

func (s *scene) promote() { s.unit.Lock = promotion.Promote(s.unit.Config, s.unit.Lock, s.now).Lock }

func (s *scene) emitted() *krm.Unit {
	u := &krm.Unit{Config: s.unit.Config, Lock: s.unit.Lock, Shared: s.unit.Shared}
	if err := render.Run(s.t.Context(), u); err != nil || u.Has(api.Error) {
		s.t.Fatal(err, u.Findings)
	}
	return u
}

// apply gives the clusters the output, with everything Ready and every Job complete.
func (s *scene) apply() {
	s.clusters = map[string]fake{}
	for _, o := range s.emitted().Objects {
		if s.clusters[o.Place.Account] == nil {
			s.clusters[o.Place.Account] = fake{"kustomizations": {}, "jobs": {}, "gitrepositories": {}, "helmreleases": {}}
		}
		data, err := node.Encode(o.Node)
		switch name := node.Text(o.Node, "metadata", "name"); {
		case err != nil:
			s.t.Fatal(err)
		case strings.HasPrefix(o.Path, layout.Clusters):
			s.set(o.Place.Account, "kustomizations", name, string(data))
			s.set(o.Place.Account, "kustomizations", name, `{metadata: {generation: 2}, status: {lastAppliedRevision: b, lastAttemptedRevision: b}}`)
			s.set(o.Place.Account, "kustomizations", name, ready("True", "ReconciliationSucceeded", ""))
		case node.Text(o.Node, "kind") == "Job" && o.Withheld == "":
			s.set(o.Place.Account, "jobs", "check", string(data)+`status: {conditions: [{type: Complete, status: "True"}]}`)
		}
	}
}

func ready(status, reason, message string) string {
	return fmt.Sprintf(`status: {conditions: [{type: Ready, status: %q, reason: %s, message: %q, observedGeneration: 2}]}`, status, reason, message)
}

// set merges YAML into an object.
func (s *scene) set(account, resource, name, text string) {
	var merge func(into, from map[string]any) map[string]any
	merge = func(into, from map[string]any) map[string]any {
		if into == nil {
			return from
		}
		for key, value := range from {
			if m, ok := value.(map[string]any); ok {
				old, _ := into[key].(map[string]any)
				value = merge(old, m)
			}
			into[key] = value
		}
		return into
	}
	var fields map[string]any
	if err := k8syaml.Unmarshal([]byte(text), &fields); err != nil {
		s.t.Fatal(err)
	}
	s.clusters[account][resource][name] = merge(s.clusters[account][resource][name], fields)
}

// observe returns the verdicts that changed in dev. An account with no cluster is unreachable.
func (s *scene) observe() string {
	statuses := map[string]promotion.AccountStatus{}
	for account, want := range flux.Expect(s.emitted())["dev"] {
		state, err := health.Read(s.t.Context(), s.clusters[account])
		if err != nil {
			s.t.Fatal(err)
		}
		if statuses[account] = state.Assess(want); s.clusters[account] == nil {
			statuses[account] = health.Unreachable(errors.New("no route"))
		}
	}
	d := promotion.Begin(s.unit.Config, s.unit.Lock, s.now)
	var lines []string
	for _, e := range d.Observe("dev", statuses) {
		lines = append(lines, e.String())
	}
	s.unit.Lock = d.Finish().Lock
	return strings.Join(lines, "\n")
}

func (s *scene) expect(want string) {
	s.t.Helper()
	if got := s.observe(); !strings.HasPrefix(got, want) || want == "" && got != "" {
		s.t.Fatalf("observed %q, want %q", got, want)
	}
}

func (s *scene) runs(environment, want string) {
	s.t.Helper()
	got := ""
	if r := s.unit.Lock.Current(environment, "web"); r != nil {
		got = r.Version.Tag
	}
	if got != want {
		s.t.Fatalf("%s runs %q, want %q", environment, got, want)
	}
}

// owned starts a Flux object that dev's Kustomization has applied.
const owned = `metadata: {namespace: flux-system, generation: 2, labels: {kustomize.toolkit.fluxcd.io/name: shop-dev, kustomize.toolkit.fluxcd.io/namespace: flux-system}, name: nested}` + "\n"

var (
	timedOut = ready("False", "HealthCheckFailed", "timeout waiting for: [Deployment/default/web status: 'InProgress']")
	busy     = ready("Unknown", "Progressing", "")
	waits    = owned + ready("False", "ArtifactFailed", "Source artifact not found, retrying in 30s")
)

func TestVerdicts(t *testing.T) {
	const (
		deploy   = "kustomizations shop-dev"
		hasRoot  = `metadata: {labels: {kustomize.toolkit.fluxcd.io/name: root, kustomize.toolkit.fluxcd.io/namespace: flux-system}}`
		root     = `{metadata: {name: root, namespace: flux-system}, spec: {sourceRef: {name: flux-system}}, status: {lastAttemptedRevision: %s}}`
		retrying = `{metadata: {managedFields: [{time: "2027-01-04T09:00:00Z"}]}, status: {history: [{lastReconciledStatus: HealthCheckFailed, lastReconciledDuration: 10m, lastReconciled: %q, metadata: {revision: a}}]}}`
	)
	chart := func(why string) string {
		return owned + ready("False", "SourceNotReady", "HelmChart 'a/b' is not ready: "+why)
	}
	for name, c := range map[string]struct {
		edits []string // "resource name", then YAML
		want  string
	}{
		"all is well":                       {nil, "dev is healthy in eu"},
		"ready for an earlier spec":         {[]string{deploy, `metadata: {generation: 3}`}, ""},
		"failed under an earlier spec":      {[]string{deploy, timedOut, deploy, `metadata: {generation: 3}`}, ""},
		"the root is behind":                {[]string{deploy, timedOut, deploy, hasRoot, "kustomizations root", fmt.Sprintf(root, "a")}, ""},
		"the root has caught up":            {[]string{deploy, timedOut, deploy, hasRoot, "kustomizations root", fmt.Sprintf(root, "b")}, "dev is failed in eu: timeout"},
		"a failure while Flux tries again":  {[]string{deploy, busy, deploy, fmt.Sprintf(retrying, "2027-01-04T09:11:00Z")}, "dev is failed"},
		"the failure of the version before": {[]string{deploy, busy, deploy, fmt.Sprintf(retrying, "2027-01-04T09:05:00Z")}, ""},
		"a Job at work":                     {[]string{"jobs check", `status: {conditions: []}`}, ""},
		"a failed Job":                      {[]string{"jobs check", `status: {conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]}`}, "dev is failed in eu: the Job verify-shop-dev-1.1.0-"},
		"another version's failed Job":      {[]string{"jobs check", `{metadata: {name: old}, status: {conditions: [{type: Failed, status: "True"}]}}`}, ""},
		"suspended":                         {[]string{deploy, timedOut, deploy, `spec: {suspend: true}`}, "dev is blocked in eu: the Kustomization shop-dev is suspended"},
		"cannot apply":                      {[]string{deploy, ready("False", "ReconciliationFailed", "dry-run failed")}, "dev is blocked in eu: the Kustomization shop-dev: ReconciliationFailed"},
		"a nested one cannot build":         {[]string{deploy, timedOut, "kustomizations nested", owned + ready("False", "BuildFailed", "")}, "dev is blocked in eu: the Kustomization nested"},
		"a nested one is not healthy":       {[]string{deploy, timedOut, "kustomizations nested", owned + timedOut}, "dev is failed"},
		"a nested one waits for its source": {[]string{deploy, busy, "kustomizations nested", waits}, ""},
		"and has waited out the timeout":    {[]string{deploy, timedOut, "kustomizations nested", waits}, "dev is blocked in eu: the Kustomization nested"},
		"and its source has failed":         {[]string{deploy, timedOut, "kustomizations nested", waits, "gitrepositories nested", owned + ready("False", "GitOperationFailed", "")}, "dev is blocked in eu: the GitRepository nested"},
		"a nested one has no such path":     {[]string{deploy, busy, "kustomizations nested", owned + ready("False", "ArtifactFailed", "kustomization path not found")}, "dev is blocked"},
		"a new chart is being fetched":      {[]string{deploy, busy, "helmreleases nested", chart("latest generation of object has not been reconciled")}, ""},
		"a chart cannot be fetched":         {[]string{deploy, busy, "helmreleases nested", chart("no such version")}, "dev is blocked in eu: the HelmRelease nested"},
		"a source that may not be listed":   {[]string{deploy, ready("False", "HealthCheckFailed", "timeout waiting for: [GitRepository/a/b status: 'InProgress']")}, "dev is blocked"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.apply()
			for i := 0; i < len(c.edits); i += 2 {
				resource, object, _ := strings.Cut(c.edits[i], " ")
				s.set("eu", resource, object, c.edits[i+1])
			}
			s.expect(c.want)
			s.expect("")
		})
	}
}

func TestABlockedAccountNamesItsLatestCause(t *testing.T) {
	s := newScene(t)
	s.expect("dev is blocked in eu: the cluster is unreachable")
	s.apply()
	s.set("eu", "kustomizations", "shop-dev", timedOut)
	s.set("eu", "kustomizations", "nested", waits)
	s.set("eu", "gitrepositories", "nested", owned+ready("False", "GitOperationFailed", "timed out after 61s"))
	s.expect("dev is blocked in eu: the GitRepository nested: GitOperationFailed")

	// Neither other figures nor a try that is under way make a commit.
	s.set("eu", "gitrepositories", "nested", ready("False", "GitOperationFailed", "timed out after 62s"))
	s.expect("")
	s.set("eu", "gitrepositories", "nested", busy)
	s.expect("")
	if reason := s.unit.Lock.Environment("dev").Rollout.Accounts["eu"].Reason; !strings.HasSuffix(reason, "61s") {
		t.Fatalf("the lock says %q", reason)
	}
}

func TestEarlierHealthNeverCounts(t *testing.T) {
	s := newScene(t)
	s.apply()
	s.expect("dev is healthy")
	s.set("eu", "kustomizations", "shop-dev", ready("Unknown", "Progressing", ""))
	s.expect("")
	s.apply()
	s.release(2)
	s.expect("")
	if result := s.unit.Lock.Environment("dev").Rollout.Result; result != "" {
		t.Fatalf("1.2.0 is %s before Flux has it", result)
	}
}

func TestAnUnreachableClusterPausesASoak(t *testing.T) {
	s := newScene(t)
	s.apply()
	s.expect("dev is healthy")
	s.now, s.clusters = s.now.Add(40*time.Minute), nil
	s.expect("dev is blocked in eu: the cluster is unreachable")
	s.now = s.now.Add(5 * time.Hour)
	s.apply()
	s.expect("dev is healthy")
	s.runs("prod", "")
	s.now = s.now.Add(20 * time.Minute)
	s.expect("")
	s.runs("prod", "1.1.0")
}

func TestSeveralAccounts(t *testing.T) {
	failed := `status: {conditions: [{type: Failed, status: "True"}]}`
	s := newScene(t)
	s.apply()
	s.expect("dev is healthy")

	s.configure("[eu]", "[eu, us]")
	s.apply()
	s.set("us", "jobs", "check", failed)
	s.expect("dev is blocked in us: the account is new")

	s.release(2)
	s.apply()
	s.set("us", "jobs", "check", `status: {conditions: []}`)
	s.expect("dev is healthy in eu")
	if result := s.unit.Lock.Environment("dev").Rollout.Result; result != "" {
		t.Fatalf("dev is %s while us has no verdict", result)
	}
	s.set("us", "jobs", "check", failed)
	s.expect("dev is failed in us")
	s.runs("dev", "1.1.0")
}

func TestAJobInAnotherAccountWaitsForTheDeployment(t *testing.T) {
	s := newScene(t, "type: k8s/job@v1,", "type: k8s/job@v1, account: tests,")
	hasJob := func(want bool) {
		t.Helper()
		if s.apply(); (s.clusters["tests"]["jobs"]["check"] != nil) != want {
			t.Fatalf("the Job is emitted: %v", !want)
		}
	}
	hasJob(false)
	s.expect("dev is healthy in eu")
	hasJob(true)
	s.set("eu", "kustomizations", "shop-dev", ready("False", "ReconciliationFailed", ""))
	s.expect("dev is blocked in eu")
	hasJob(true)
	s.expect("dev is healthy in eu")
	s.release(2)
	hasJob(false)
}
