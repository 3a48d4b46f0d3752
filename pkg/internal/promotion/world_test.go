package promotion_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

var (
	environments = []string{"dev", "staging", "prod"}
	references   = []string{"web", "api"}
	monday       = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
)

// parseConfig returns a config of two images in three environments. top and
// each environment's text are further fields, in flow style.
func parseConfig(t testing.TB, top string, fields map[string]string) *api.DeliveryConfig {
	t.Helper()
	text := `{application: shop, ` + top + ` artifacts: [
	  {type: docker, name: registry.test/web, reference: web, tagVersionStrategy: semver-tag},
	  {type: docker, name: registry.test/api, reference: api, tagVersionStrategy: semver-tag}], environments: [`
	for _, name := range environments {
		text += `{name: ` + name + `, locations: {account: ` + name + `}, ` + fields[name] + ` resources: [{kind: k8s/resource@v1, spec: {
		  container: {references: [web, api]}, template: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: [{image: web}, {image: api}]}}}]},`
	}
	roots, err := node.Parse([]byte(text + "]}"))
	if err != nil {
		t.Fatal(err)
	}
	var findings api.Findings
	config := api.ParseConfig("delivery.yaml", roots[0], nil, &findings)
	if len(findings) > 0 {
		t.Fatal(findings)
	}
	return config
}

const checks = `verifyWith: [{type: k8s/job@v1, manifest: {spec: {template: {spec: {containers: [{name: a, image: test}]}}}}}],`

// world is a config whose lock goes through time.
type world struct {
	t      testing.TB
	config *api.DeliveryConfig
	lock   *api.DeliveryLock
	now    time.Time
}

func newWorld(t testing.TB, config *api.DeliveryConfig) *world {
	lock := &api.DeliveryLock{Artifacts: map[string]*api.ArtifactLock{}}
	for _, reference := range references {
		lock.Artifacts[reference] = &api.ArtifactLock{Repository: "registry.test/" + reference}
	}
	return &world{t, config, lock, monday}
}

func version(tag, content string) api.Version {
	return api.Version{Tag: tag, Digest: fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content)))}
}

// find adds a version as resolve would.
func (w *world) find(reference string, v api.Version) {
	a, serial := w.lock.Artifacts[reference], 1
	if a.Find(v) != nil {
		return
	}
	if len(a.Versions) > 0 {
		serial += a.Versions[0].Serial
	}
	a.Versions = slices.Insert(a.Versions, 0, &api.Release{Version: v, Repository: a.Repository, Serial: serial})
}

type edit func(*promotion.Round, promotion.Command) (event.Decision, error)

func recording(result api.Result) edit {
	return func(d *promotion.Round, r promotion.Command) (event.Decision, error) { return d.Record(r, result) }
}

// run is a command: an edit, which may be nil, and then promote.
func (w *world) run(e edit, r promotion.Command) (*promotion.Outcome, error) {
	d := promotion.Begin(w.config, w.lock, w.now)
	if e != nil {
		if _, err := e(d, r); err != nil {
			return nil, err
		}
	}
	outcome := d.Finish()
	w.lock = outcome.Lock
	return outcome, nil
}

func (w *world) must(e edit, environment, tag string) {
	w.t.Helper()
	r := promotion.Command{Environment: environment, Version: tag}
	if e != nil {
		r.Artifact = "web"
	}
	if _, err := w.run(e, r); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) current(environment, reference string) api.Version {
	if release := w.lock.Current(environment, reference); release != nil {
		return release.Version
	}
	return api.Version{}
}

// store prints the lock, and goes on with what reads back.
func (w *world) store() string {
	w.t.Helper()
	root, err := w.lock.Node()
	if err != nil {
		w.t.Fatal(err)
	}
	var findings api.Findings
	w.lock = api.ParseLock("delivery.lock.yaml", root, &findings)
	text, err := node.Encode(root)
	if err != nil || len(findings) > 0 {
		w.t.Fatal(err, findings, string(text))
	}
	return string(text)
}
