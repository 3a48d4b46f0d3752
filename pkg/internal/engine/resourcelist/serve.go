// Package resourcelist runs a function on a ResourceList, the form in which kpt
// and kustomize hand over a package, and carries unfinished objects in its items.
package resourcelist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/finding"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Function is a function with its traits. It is the public host.Function, where the fields are explained.
type Function struct {
	Run        krm.Func
	Alone      krm.Func
	Standalone []string
	Options    []string
	Checks     bool
	Emits      bool
}

// Serve reads a ResourceList, writes the result, and returns the exit code. After an error the items are as they came.
func (f Function) Serve(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) int {
	input, list, err := readList(stdin)
	if err != nil {
		fmt.Fprintf(stderr, "error: stdin must be a ResourceList, as kpt and kustomize send it: %s\n", escape.OneLine(err.Error()))
		return exit.Refused
	}
	c := &call{config: list.FunctionConfig.CopyToResourceNode().YNode(), items: itemsOf(list)}
	c.checkLimits()
	if !c.Has(api.Error) {
		c.run(ctx, f)
	}
	code := exit.Done
	if c.Has(api.Error) {
		code = cmp.Or(c.failureCode, exit.Refused)
		c.items = itemsOf(list)
	}
	for _, found := range finding.Sorted(c.Findings) {
		fmt.Fprintln(stderr, finding.Line(found))
		list.Results = append(list.Results, toResult(found))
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
		// Keelson's own parser names the cause and the line, and mends some spellings that the SDK refuses.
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

func itemsOf(list *fn.ResourceList) []Item {
	var items []Item
	for _, object := range list.Items {
		items = append(items, ItemOf(object.CopyToResourceNode().YNode()))
	}
	return items
}

// checkLimits holds the items of each file to the limits that the file itself would meet.
func (c *call) checkLimits() {
	meters := map[string]*node.AliasMeter{}
	for _, it := range append([]Item{{Root: c.config}}, c.items...) {
		if meters[it.File] == nil {
			meters[it.File] = &node.AliasMeter{}
		}
		if fault, failed := errors.AsType[*node.Error](meters[it.File].Add(it.Root)); failed {
			c.Errorf(api.Origin{File: it.File}, "%s", fault.Message)
			return
		}
	}
}

// addFile appends the documents of a file to the items.
func (c *call) addFile(file string, data []byte) {
	roots, err := node.Parse(data)
	c.fail(api.Origin{File: file}, err)
	for i, root := range roots {
		c.items = append(c.items, Placed(root, file, i))
	}
}
