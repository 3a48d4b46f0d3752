package app

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/keelson-fn/keelson/internal/testbed"
	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

const config = `name: shop
application: shop
artifacts:
- {type: docker, name: "%s/shop", reference: web, tagVersionStrategy: semver-tag}
resources:
- kind: k8s/resource@v1
  spec:
    container: {reference: web}
    template: {apiVersion: v1, kind: Pod, metadata: {name: shop}, spec: {containers: [{name: web, image: web}]}}
environments:
- {name: dev, locations: {account: dev}}
- {name: prod, locations: {account: prod}, constraints: [{type: manual-judgement}]}
`

// newShop returns a workspace with one config, and the one version that its registry has.
func newShop(t *testing.T) (*source.Workspace, api.Version) {
	t.Setenv("GITHUB_TRIGGERING_ACTOR", "tester")
	registry, err := testbed.StartRegistry()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(registry.Close)
	digest, errPush := registry.Push("shop", "1.0.0", "first")
	w, err := source.OpenWorkspace(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	if err := errors.Join(errPush, w.Write("delivery.yaml", fmt.Appendf(nil, config, registry.Host))); err != nil {
		t.Fatal(err)
	}
	return w, api.Version{Tag: "1.0.0", Digest: digest}
}

func TestJobsReturnTypedEvents(t *testing.T) {
	w, version := newShop(t)
	options := LockOptions{Now: time.Now}
	dev, prod := event.Scope{Config: "shop", Environment: "dev"}, event.Scope{Config: "shop", Environment: "prod"}

	updated, err := Update{LockOptions: options}.Run(t.Context(), w)
	if want := []event.Event{event.Move{Scope: dev, Reference: "web", To: version}}; err != nil || !reflect.DeepEqual(updated.Events, want) {
		t.Fatalf("update: got %#v (%v), want %#v", updated.Events, err, want)
	}
	if len(updated.Waiting) != 1 || updated.Waiting[0].About() != prod || updated.Waiting[0].(event.Waiting).Waits[0].Gate != api.ManualJudgement {
		t.Errorf("update: got the waits %#v", updated.Waiting)
	}

	approved, err := Decide{LockOptions: options, Apply: (*promotion.Round).Approve, Command: promotion.Command{Reason: "CHG-1"}}.Run(t.Context(), w)
	want := []event.Event{
		event.Decision{Scope: prod, Action: event.Approved, By: "tester", Reason: "CHG-1", Versions: []event.Version{{Reference: "web", Version: version, Name: "1.0.0"}}},
		event.Move{Scope: prod, Reference: "web", To: version},
	}
	if err != nil || !reflect.DeepEqual(approved.Events, want) {
		t.Errorf("approve: got %#v (%v), want %#v", approved.Events, err, want)
	}
	if !slices.Equal(approved.LockFiles, []string{"delivery.lock.yaml"}) {
		t.Errorf("approve has stored %q", approved.LockFiles)
	}
}

func TestAJobThatAlwaysLosesGivesUp(t *testing.T) {
	w, _ := newShop(t)
	if _, err := (Update{LockOptions: LockOptions{Now: time.Now}}).Run(t.Context(), w); err != nil {
		t.Fatal(err)
	}
	// In the bubble, the pauses between attempts take no time.
	synctest.Test(t, func(t *testing.T) {
		attempts := 0
		approve := Decide{LockOptions: LockOptions{Now: time.Now}, Apply: (*promotion.Round).Approve}
		rival := func(_ context.Context, tree *source.Tree) Changes {
			attempts++
			return Changes{Err: w.Write("delivery.lock.yaml", append(slices.Clone(tree.LockText("delivery.lock.yaml")), '\n'))}
		}
		result, err := job{source: sourceLocation{workspace: w}, change: inOrder(approve.change, rival)}.run(t.Context())
		if err == nil || attempts != maxAttempts || len(result.Events)+len(result.LockFiles) > 0 {
			t.Errorf("after %d attempts it has the error %v, the events %v and the files %q", attempts, err, result.Events, result.LockFiles)
		}
	})
}
