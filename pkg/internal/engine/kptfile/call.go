package kptfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/fn/runtime/exec"
	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/engine/resourcelist"
)

// onPackage runs a step on a ResourceList.
func (r run) onPackage(ctx context.Context, s step, work *engine.Work) error {
	entries := list(work)
	var input []*yaml.RNode
	var output []resourcelist.Item
	for _, e := range entries {
		if s.Takes(e.Root) {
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
		output = append(output, resourcelist.Of(result.YNode()))
	}
	merger{step: s, work: work}.merge(entries, output)
	return nil
}

func (r run) call(ctx context.Context, s step, input []*yaml.RNode, findings *api.Findings) ([]*yaml.RNode, error) {
	filter := runtimeutil.FunctionFilter{GlobalScope: true}
	if s.Config != nil {
		filter.FunctionConfig = yaml.NewRNode(node.Copy(s.Config))
	}
	var said bytes.Buffer
	code := exit.Done
	filter.Run = func(in io.Reader, out io.Writer) error {
		if s.own == "" {
			folder, err := filepath.Abs(r.Folder)
			if err != nil {
				return err
			}
			return (&exec.Filter{Path: s.command[0], Args: s.command[1:], WorkingDir: folder}).Run(in, out)
		}
		if code = s.function.Serve(ctx, in, out, &said); code != exit.Done {
			return errors.New("see its findings")
		}
		return nil
	}
	output, err := filter.Filter(input)
	report(s, filter.Results, findings)
	switch {
	case code == exit.Outside:
		return nil, exit.MarkOutside(fmt.Errorf("%s: %s", s, strings.TrimSpace(said.String())))
	case err != nil:
		findings.Errorf(s.Origin, "%s has failed: %v", s, err)
	case len(output) == 0 && len(input) > 0 && !s.Validator && !s.IsNarrowed():
		findings.Errorf(s.Origin, "%s has returned no item, not even the Kptfile; a function must print the ResourceList that it reads", s)
	}
	return output, ctx.Err()
}

// report turns a function's results into findings. Unlike under kpt, an error stops the run whatever the exit code.
func report(s step, results *yaml.RNode, findings *api.Findings) {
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
