package kptfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/engine/resourcelist"
)

// runOnPackage runs a step on the whole package as a ResourceList, and takes its changes into the work.
func (r Runner) runOnPackage(ctx context.Context, s step, work *engine.Work) error {
	entries := listPackage(work)
	var input []*yaml.RNode
	var output []resourcelist.Item
	for _, e := range entries {
		if s.takes(e.Root) {
			input = append(input, yaml.NewRNode(node.Copy(e.Root)))
		} else {
			output = append(output, e.Item)
		}
	}
	results, err := r.call(ctx, s, input, &work.Findings)
	if err != nil || s.Validator || work.Findings.Has(api.Error) {
		return err
	}
	for _, result := range results {
		output = append(output, resourcelist.ItemOf(result.YNode()))
	}
	return merger{step: s, work: work}.merge(ctx, entries, output)
}

// call hands some items to a step, and returns what it prints.
func (r Runner) call(ctx context.Context, s step, input []*yaml.RNode, findings *api.Findings) ([]*yaml.RNode, error) {
	filter := runtimeutil.FunctionFilter{GlobalScope: true}
	if s.Config != nil {
		filter.FunctionConfig = yaml.NewRNode(node.Copy(s.Config))
	}
	var stderr bytes.Buffer
	code := exit.Done
	filter.Run = func(in io.Reader, out io.Writer) error {
		if s.name == "" {
			return runProgram(ctx, s.command, r.Folder, in, out)
		}
		if code = s.function.Serve(ctx, in, out, &stderr); code != exit.Done {
			return errors.New("see its findings")
		}
		return nil
	}
	output, err := filter.Filter(input)
	reportResults(s, filter.Results, findings)
	switch {
	case code == exit.External:
		return nil, exit.MarkExternal(fmt.Errorf("%s: %s", s, strings.TrimSpace(stderr.String())))
	case ctx.Err() != nil:
		return nil, fmt.Errorf("stopped while %s ran: %w", s, ctx.Err())
	case err != nil:
		findings.Errorf(s.Origin, "%s has failed: %v", s, err)
	case len(output) == 0 && len(input) > 0 && !s.Validator && !s.isNarrowed():
		findings.Errorf(s.Origin, "%s has returned no item, not even the Kptfile; a function must print the ResourceList that it reads", s)
	}
	return output, nil
}

// reportResults turns a function's results into findings. Unlike under kpt, an error stops the run whatever the exit code.
func reportResults(s step, results *yaml.RNode, findings *api.Findings) {
	if results == nil {
		return
	}
	for _, result := range node.Items(results.YNode()) {
		at := api.Origin{File: node.Text(result, "file", "path"), Field: node.Text(result, "field", "path")}
		message := s.String() + ": " + node.Text(result, "message")
		if !fs.ValidPath(at.File) {
			at = s.Origin
		}
		switch api.Severity(node.Text(result, "severity")) {
		case api.Error:
			findings.Errorf(at, "%s", message)
		case api.Warning:
			findings.Warnf(at, "%s", message)
		default:
			findings.Notef(at, "%s", message)
		}
	}
}
