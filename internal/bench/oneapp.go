package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/kio"
)

// chain lists the separate functions in their order. Each is timed on the output of the previous function.
var chain = []string{
	"resolve", "promote", "expand", "include", "plugin", "application", "identity", "credentials", "verify",
	"overlay", "hash-dependency", "validate", "emit",
}

func oneApp(l *lab) ([]row, error) {
	f, err := l.newFleet("fleet-1", 1, 1, l.registry)
	if err != nil {
		return nil, err
	}
	if err := f.writeOverlays(); err != nil {
		return nil, err
	}
	functions, err := l.functionCommands(f)
	if err != nil {
		return nil, err
	}
	render := l.keelson("render", "render", f.configs())
	buildOverlay := l.command("overlay", "kustomize", "build", filepath.Join(f.overlays(), appName(0), "prod"))
	rivals := []func() (cost, error){buildOverlay.run, render.run}
	for _, function := range functions {
		rivals = append(rivals, function.run)
	}
	costs, err := race(5*l.runs, rivals...) // short runs vary more
	if err != nil {
		return nil, err
	}
	overlay, ours, functionCosts := costs[0], costs[1], costs[2:]
	slowest := slices.MaxFunc(functionCosts, byWallTime)
	name := filepath.Base(functions[slices.Index(functionCosts, slowest)].args[0])

	all := l.command("kustomize", "kustomize", "build", f.overlays())
	if _, err := all.run(); err != nil {
		return nil, err
	}
	const peer = "`kustomize build` of one overlay"
	return []row{
		asFast("`render` of one app", ours, peer, overlay, 1),
		asFast(fmt.Sprintf("The slowest of %d function binaries on one app, `%s`", len(functions), name), slowest, peer, overlay, 1),
	}, sameWorkloads(objectsPerApp, all.stdout, render.stdout, l.path("fn-emit.out"), l.path("fn-render.out"))
}

// functionCommands builds every function's binary, and returns a command for each. A function
// of the chain reads the output of the previous one, so the commands must run in order.
func (l *lab) functionCommands(f fleet) ([]command, error) {
	if err := l.build("functions/..."); err != nil {
		return nil, err
	}
	list, err := l.resourceList(f)
	if err != nil {
		return nil, err
	}
	var commands []command
	add := func(name, input string) string {
		c := l.command("fn-"+name, l.path("bin", name))
		c.stdin = input
		commands = append(commands, c)
		return c.stdout
	}
	add("render", list)
	add("sync", list)
	for _, name := range chain {
		list = add(name, list)
	}
	if programs, err := os.ReadDir(l.path("bin")); err != nil || len(programs) != len(commands)+1 {
		return nil, fmt.Errorf("%s must hold keelson and the %d functions that are timed; add a new one to the chain", l.path("bin"), len(commands))
	}
	return commands, nil
}

// resourceList writes the fleet as kpt would hand it to a function, and returns the file.
func (l *lab) resourceList(f fleet) (string, error) {
	dir := filepath.Join(f.dir, "kpt")
	if err := os.CopyFS(dir, os.DirFS(f.configs())); err != nil {
		return "", err
	}
	if _, err := l.keelson("import", "import", dir).run(); err != nil {
		return "", err
	}
	items, err := kio.LocalPackageReader{PackagePath: dir}.Read()
	if err != nil {
		return "", err
	}
	file, err := os.Create(filepath.Join(f.dir, "resource-list.yaml"))
	if err != nil {
		return "", err
	}
	writer := kio.ByteWriter{Writer: file, KeepReaderAnnotations: true, WrappingKind: kio.ResourceListKind, WrappingAPIVersion: kio.ResourceListAPIVersion}
	return file.Name(), errors.Join(writer.Write(items), file.Close())
}
