// Package host runs a function under a KRM host such as kpt or kustomize.
package host

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"syscall"

	"github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/heap"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/report"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Function is a function as a host sees it.
type Function struct {
	// Run is for each delivery config. It may be nil.
	Run krm.Func
	// Alone is for a package that has no delivery config, or for any package if
	// Run is nil. Its one Unit has no Config, and has the items as its Objects,
	// with the host's annotations. What it leaves there is the result.
	Alone krm.Func
	// Standalone names the functions whose input Run also expands outside any
	// config, in a Unit that has none. The result replaces their folders in manifests/.
	Standalone []string
	// Options are the keys that it takes from a ConfigMap, in Shared.Options.
	Options []string
	// Checks is set if Alone changes nothing. After emit, where Run would find no
	// objects, it is then given those of the output.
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
	heap.Pace()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := f.Serve(ctx, os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

// Serve reads a ResourceList, writes the result, and returns the exit code.
// After an error the items are as they came. Findings also go to stderr, since
// kustomize shows no results.
func (f Function) Serve(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) int {
	input, list, err := readList(stdin)
	if err != nil {
		fmt.Fprintf(stderr, "error: stdin must be a ResourceList, as kpt and kustomize send it: %s\n", escape.OneLine(err.Error()))
		return exit.Refused
	}
	c := &call{config: list.FunctionConfig.CopyToResourceNode().YNode(), items: itemsOf(list)}
	if c.measure(); !c.Has(api.Error) {
		c.run(ctx, f)
	}
	code := exit.Done
	if c.Has(api.Error) {
		code = cmp.Or(c.failure, exit.Refused)
		c.items = itemsOf(list)
	}
	for _, finding := range report.Sorted(c.Findings) {
		fmt.Fprintln(stderr, report.Line(finding))
		list.Results = append(list.Results, toResult(finding))
	}
	output, err := c.encode(input, list)
	if err == nil {
		_, err = stdout.Write(output)
	}
	if err != nil {
		fmt.Fprintf(stderr, "error: writing the ResourceList: %v\n", err)
		return exit.Refused
	}
	return code
}

// maxListMiB is for a whole source tree together with its previous output.
const maxListMiB = 128

func readList(stdin io.Reader) (input []byte, list *fn.ResourceList, err error) {
	if input, err = files.ReadAll(stdin, maxListMiB); err != nil {
		return nil, nil, err
	}
	input = node.UTF8(input)
	if list, err = fn.ParseResourceList(input); err != nil {
		// Ours names the cause and the line, and knows more spellings.
		if input, err = node.CheckSyntax(input); err == nil {
			list, err = fn.ParseResourceList(input)
		}
	}
	return input, list, err
}

// encode prints the result itself, since the SDK would sort the items, and leave
// out the field when there are none.
func (c *call) encode(input []byte, list *fn.ResourceList) ([]byte, error) {
	apiVersion := kio.ResourceListAPIVersion
	if oldAPIVersion.Match(input) {
		apiVersion += "alpha1"
	}
	items := node.Seq()
	for _, it := range c.items {
		items.Content = append(items.Content, it.Root)
	}
	root := node.Map("apiVersion", apiVersion, "kind", kio.ResourceListKind, "items", items)
	if len(c.config.Content) > 0 {
		node.Set(root, c.config, "functionConfig")
	}
	if len(list.Results) > 0 {
		results := &yaml.Node{}
		if err := results.Encode(list.Results); err != nil {
			return nil, err
		}
		node.Set(root, results, "results")
	}
	return node.Encode(root)
}

var oldAPIVersion = regexp.MustCompile(`(?m)^apiVersion: config\.kubernetes\.io/v1alpha1\s*$`)

func toResult(f api.Finding) *fn.Result {
	result := &fn.Result{Severity: fn.Severity(f.Severity), Message: escape.OneLine(f.Message)}
	if f.Origin.File != "" {
		result.File = &fn.File{Path: f.Origin.File}
	}
	if f.Origin.Field != "" {
		result.Field = &fn.Field{Path: f.Origin.Field}
	}
	return result
}
