package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/keelson-fn/keelson/internal/testbed"
)

const module = "github.com/keelson-fn/keelson"

// lab is a folder with the programs under test, and the fleets made so far.
type lab struct {
	dir      string
	runs     int
	registry *testbed.Registry
	fleets   map[int]fleet // by number of apps
}

func newLab(dir string, runs int) (*lab, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	l := &lab{dir: dir, runs: runs, fleets: map[int]fleet{}}
	if err := l.build("cmd/keelson"); err != nil {
		return nil, err
	}
	l.registry, err = testbed.StartRegistry()
	return l, err
}

func (l *lab) path(parts ...string) string { return filepath.Join(l.dir, filepath.Join(parts...)) }

func (l *lab) build(packages string) error {
	build := exec.Command("go", "build", "-o", l.path("bin")+string(os.PathSeparator), module+"/"+packages)
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", packages, err, out)
	}
	return nil
}

// command returns a command whose output goes to the file NAME.out in the lab.
func (l *lab) command(name string, args ...string) command {
	return command{args: args, stdout: l.path(name + ".out"), home: l.path("home")}
}

func (l *lab) keelson(name string, args ...string) command {
	return l.command(name, append([]string{l.path("bin", "keelson")}, args...)...)
}

// sharedFleet returns the locked configs of that many apps on ten repositories.
// Several benchmarks use the same fleet, so none may change its configs.
func (l *lab) sharedFleet(apps int) (fleet, error) {
	if f, ok := l.fleets[apps]; ok {
		return f, nil
	}
	f, err := l.newFleet("fleet-"+strconv.Itoa(apps), apps, 10, l.registry)
	if err == nil {
		l.fleets[apps] = f
	}
	return f, err
}

// newFleet pushes the images, writes the configs, and has keelson lock them.
func (l *lab) newFleet(name string, apps, repositories int, registry *testbed.Registry) (fleet, error) {
	f, err := fleet{dir: l.path(name), apps: apps, repositories: repositories}.pushedTo(registry)
	if err == nil {
		err = f.writeConfigs()
	}
	if err == nil {
		_, err = l.keelson("update", "update", f.configs()).run()
	}
	return f, err
}

// pushedTo pushes the fleet's images, and returns the fleet with its registry and digest set.
func (f fleet) pushedTo(registry *testbed.Registry) (_ fleet, err error) {
	f.registry = registry.Host
	for i := 0; i < f.repositories && err == nil; i++ {
		f.digest, err = registry.Push(repositoryName(i), firstTag, "app")
	}
	return f, err
}
