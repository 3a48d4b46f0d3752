// Package host runs a function under a KRM host such as kpt or kustomize.
package host

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/gc"
	"github.com/keelson-fn/keelson/pkg/internal/engine/resourcelist"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Function is a function as a host sees it.
type Function struct {
	// Run is called for each delivery config. It may be nil.
	Run krm.Func
	// Alone is called once, for the package as a whole: if Run is nil, or if the package
	// has no delivery config. Its Unit has no Config, and has the items as its Objects,
	// with the host's annotations. The Objects that it leaves are the result. It may be nil.
	Alone krm.Func
	// Standalone names the functions whose input Run also expands outside any config,
	// in a Unit without a Config. The result replaces their folders in manifests/.
	Standalone []string
	// Options are the keys that the function takes from a ConfigMap. It finds their values in Shared.Options.
	Options []string
	// Checks is set if Alone only checks, and changes nothing. After emit, where Run
	// would find no objects, Alone is then called with the objects of the output.
	Checks bool
	// Emits is set if Run ends with emit. Its objects then replace the previous
	// output among the items, provided that the guards agree.
	Emits bool
}

// Main serves one ResourceList on the process's standard streams, and exits.
func Main(f Function) {
	if len(os.Args) > 1 {
		fmt.Fprintln(os.Stderr, "This is a KRM function. It takes no arguments: it reads a ResourceList on stdin, and writes one to stdout.")
		os.Exit(exit.Refused)
	}
	gc.Delay()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := f.Serve(ctx, os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

// Serve reads a ResourceList, writes the result, and returns the exit code.
// After an error the items are as they came. Findings also go to stderr, since
// kustomize shows no results.
func (f Function) Serve(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) int {
	return resourcelist.Function(f).Serve(ctx, stdin, stdout, stderr)
}
