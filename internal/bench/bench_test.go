package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/keelson-fn/keelson/internal/testbed"
	"github.com/keelson-fn/keelson/pkg/cli"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func keelson(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if code := cli.Main(args, strings.NewReader(""), &stdout, &stderr); code != 0 {
		t.Fatalf("%q exits with %d:\n%s", args, code, &stderr)
	}
	return stdout.String()
}

func lockedFleet(t *testing.T, apps, repositories int) (fleet, *testbed.Registry) {
	t.Helper()
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	registry, err := testbed.StartRegistry()
	check(t, err)
	t.Cleanup(registry.Close)
	f, err := fleet{dir: t.TempDir(), apps: apps, repositories: repositories}.pushedTo(registry)
	check(t, err)
	check(t, f.writeConfigs())
	keelson(t, "update", f.configs())
	return f, registry
}

func TestEveryFormOfTheFleetHasTheSameWorkloads(t *testing.T) {
	f, _ := lockedFleet(t, 3, 2)
	check(t, errors.Join(f.writeChart(), f.writeOverlays(), writeFiles(f.dir, map[string]string{"ours": keelson(t, "render", f.configs())})))
	for peer, args := range map[string][]string{"helm": {"template", f.chart()}, "kustomize": {"build", f.overlays()}} {
		t.Run(peer, func(t *testing.T) {
			c := (&lab{dir: f.dir}).command(peer, testbed.Tool(t, peer), args[0], args[1])
			_, err := c.run()
			check(t, err)
			check(t, sameWorkloads(3*objectsPerApp, filepath.Join(f.dir, "ours"), c.stdout))
		})
	}
}

func TestComparisonSeesEveryDifference(t *testing.T) {
	app := manifests("shop", "prod", "6", "shop:1")
	service := strings.Split(app, "---\n")[1]
	for name, c := range map[string]struct{ text, fault string }{
		"a tool's label": {strings.ReplaceAll(app, "\nmetadata:\n", "\nmetadata:\n  labels: {app.kubernetes.io/name: shop}\n"), ""},
		"another order":  {service + "---\n" + strings.Replace(app, service, "", 1), ""},
		"image":          {manifests("shop", "prod", "6", "shop:2"), "Deployment/prod/shop differs"},
		"type":           {manifests("shop", "prod", `"6"`, "shop:1"), "Deployment/prod/shop differs"},
		"namespace":      {manifests("shop", "dev", "6", "shop:1"), "differs"},
		"pod's labels":   {strings.Replace(app, "      labels:\n", "      labels:\n        a: b\n", 1), "Deployment/prod/shop differs"},
		"missing":        {strings.Replace(app, service, "", 1), "has 4 objects"},
		"twice":          {app + "---\n" + service, "twice"},
		"nothing":        {"", "has 0 objects"},
	} {
		dir := t.TempDir()
		check(t, writeFiles(dir, map[string]string{"a": app, "b": c.text}))
		err := sameWorkloads(5, filepath.Join(dir, "a"), filepath.Join(dir, "b"))
		if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
			t.Errorf("%s: got %v, want %q", name, err, c.fault)
		}
	}
}

func TestSnapshotSeesARewrittenFile(t *testing.T) {
	dir := t.TempDir()
	check(t, writeFiles(dir, map[string]string{"a": "same", "b": "same"}))
	check(t, os.Chtimes(filepath.Join(dir, "a"), time.Time{}, time.Unix(1, 0)))
	before, err := takeSnapshot(dir)
	check(t, err)
	check(t, writeFiles(dir, map[string]string{"a": "same"}))
	if touched, err := before.touched(dir); touched != 1 || err != nil {
		t.Errorf("%d files count as touched (%v), want 1", touched, err)
	}
}

func TestUpdateAsksEachRepositoryOnceAndWritesOnlyNews(t *testing.T) {
	f, registry := lockedFleet(t, 12, 3)
	before, err := takeSnapshot(f.configs())
	check(t, err)
	earlier := len(registry.Requests())
	keelson(t, "update", f.configs())
	requests := registry.Requests()[earlier:]
	for i := range f.repositories {
		if name := repositoryName(i); countRequests(requests, name+"/tags/list") != 1 || countRequests(requests, name+"/manifests/") != 1 {
			t.Errorf("%s was not listed once and asked for one manifest: %q", name, requests)
		}
	}
	if want := 2*f.repositories + 1; len(requests) != want {
		t.Errorf("want %d requests with the ping, got %q", want, requests)
	}
	if touched, err := before.touched(f.configs()); touched != 0 || err != nil {
		t.Errorf("%d files were touched (%v)", touched, err)
	}
}
