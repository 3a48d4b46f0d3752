package resourcelist

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// call is the work on one ResourceList.
type call struct {
	api.Findings
	config *yaml.Node
	items  []Item
	given  map[string]string // the values of the function's own Options
	// failureCode is the exit code for a failure outside, or 0 if there was none.
	failureCode int
}

func (c *call) run(ctx context.Context, f Function) {
	var options *api.Render
	options, c.given = Options(c.config, f, &c.Findings)
	if c.Has(api.Error) {
		return
	}
	if options.Path != "" {
		c.generate(ctx, f, options)
		return
	}
	hasConfig := slices.ContainsFunc(c.items, func(it Item) bool { return node.Text(it.Root, "kind") == api.KindConfig })
	if f.Alone != nil && (f.Run == nil || !hasConfig) {
		c.items = c.runOnPackage(ctx, f, c.items)
		return
	}
	if f.Checks && !slices.ContainsFunc(c.items, Item.InProgress) {
		c.runOnPackage(ctx, f, slices.DeleteFunc(slices.Clone(c.items), func(it Item) bool { return !it.Generated() }))
	}
	Sort(c.items)
	tree := c.load()
	if !f.Emits {
		c.transform(ctx, f, tree)
	}
	// A function that does not emit still writes the output of its standalone input.
	tree = tree.Filter(
		func(*krm.Unit) bool { return f.Emits },
		func(s source.Standalone) bool { return slices.Contains(f.Standalone, s.Function) })
	if previous := c.previous(f); f.Emits || len(tree.Standalone())+len(previous) > 0 {
		c.emit(ctx, f, options, tree, previous)
	}
}

// load parses the items, and hands the work in progress to its units.
func (c *call) load() *source.Tree {
	var documents []source.Document
	work := map[string][]*krm.Object{}
	c.items = slices.DeleteFunc(c.items, func(it Item) bool {
		o, inProgress, err := Unpack(it)
		switch {
		case err != nil:
			c.Errorf(api.Origin{File: it.File}, "%v", err)
		case inProgress:
			work[o.Place.Config] = append(work[o.Place.Config], o)
		case krmfile.IsOurs(it.Root), (kube.FunctionFor(it.Root) != "" || source.IsDefinition(it.Root)) && !it.Generated():
			documents = append(documents, source.Document{File: it.File, Root: it.Plain()})
		}
		return inProgress
	})
	// A host need not list the function's config among the items.
	listed := slices.ContainsFunc(documents, func(d source.Document) bool { return node.Text(d.Root, "kind") == node.Text(c.config, "kind") })
	if isInput(c.config) && !listed {
		documents = append(documents, source.Document{Root: Item{Root: c.config}.Plain()})
	}
	tree := refuseOutputLocks(source.Assemble(documents, c.files))
	for _, u := range tree.Units() {
		u.Objects = work[u.Config.Name]
		if u.Objects != nil {
			// An earlier function has shown the config's warnings.
			u.Findings = slices.DeleteFunc(u.Findings, func(f api.Finding) bool { return f.Severity != api.Error })
		}
	}
	return tree
}

// files offers the items to a config that names a folder of the package.
func (c *call) files(folder string, _ api.Origin, _ *api.Findings) []api.Manifest {
	var manifests []api.Manifest
	for _, it := range c.items {
		isNamedPlugin := node.Text(it.Root, "kind") == api.KindPlugin && it.File == folder
		if (krmfile.Selection{Path: folder}).Holds(it.File) && (!krmfile.IsOurs(it.Root) || isNamedPlugin) && !it.Generated() {
			manifests = append(manifests, api.Manifest{Origin: api.Origin{File: it.File}, Node: it.Plain()})
		}
	}
	return manifests
}

// refuseOutputLocks refuses a tree whose locks a function cannot reach.
func refuseOutputLocks(tree *source.Tree) *source.Tree {
	if tree.LocksInOutput() {
		tree.Findings.Errorf(tree.Shared.Platform.Origin.At("output", "locks"), "a function cannot read locks that are in the output repository; use the keelson command, or keep them in the source")
	}
	return tree
}

// transform runs a function that leaves work in progress, or changes locks.
func (c *call) transform(ctx context.Context, f Function, tree *source.Tree) {
	if tree.Findings.Has(api.Error) {
		c.Findings = append(c.Findings, tree.Report(tree.Units())...)
		return
	}
	for i, err := range engine.Each(ctx, tree.Units(), f.Run) {
		c.fail(tree.Units()[i].Config.Origin, err)
	}
	locks, err := tree.ChangedLocks()
	c.fail(api.Origin{}, err)
	c.Findings = append(c.Findings, tree.Report(tree.Units())...)
	for _, file := range slices.Sorted(maps.Keys(locks)) {
		c.items = slices.DeleteFunc(c.items, func(it Item) bool { return it.File == file && node.Text(it.Root, "kind") == api.KindLock })
		c.addFile(file, locks[file])
	}
	for _, u := range tree.Units() {
		for i, o := range u.Objects {
			it, err := Pack(o, i)
			c.fail(o.Origin, err)
			c.items = append(c.items, it)
		}
	}
}

// previous returns the part of the previous output that a function replaces.
func (c *call) previous(f Function) output.Previous {
	documents := map[string][]*yaml.Node{}
	for _, it := range c.items {
		owned := f.Emits && layout.Holds(it.File) && !strings.HasPrefix(it.File, layout.Machines+"/")
		if layout.IsStandalone(it.File) {
			owned = slices.Contains(f.Standalone, path.Base(path.Dir(it.File)))
		}
		if owned {
			documents[it.File] = append(documents[it.File], it.Plain())
		}
	}
	previous := output.Previous{}
	for file, roots := range documents {
		data, err := node.Encode(roots...)
		c.fail(api.Origin{File: file}, err)
		previous[file] = data
	}
	return previous
}

// emit replaces the previous output among the items.
func (c *call) emit(ctx context.Context, f Function, options *api.Render, tree *source.Tree, previous output.Previous) {
	plan := c.render(ctx, f, options, tree, previous)
	changed := map[string]bool{}
	for _, change := range plan.Changes {
		changed[change.Path] = true
	}
	c.items = slices.DeleteFunc(c.items, func(it Item) bool { return changed[it.File] })
	for _, change := range plan.Changes {
		c.addFile(change.Path, change.New)
	}
}

// generate reads a folder, for a kustomize generator, which is handed no files.
func (c *call) generate(ctx context.Context, f Function, options *api.Render) {
	if slices.ContainsFunc(c.items, func(it Item) bool { return node.Text(it.Root, "kind") == "Kptfile" }) {
		// kpt would scatter the objects over the package, out of the guards' sight.
		c.Errorf(api.Origin{File: "functionConfig"}, "path is for a kustomize generator; remove it, as kpt hands over the package itself")
		return
	}
	folder, selection, err := source.Locate(options.Path)
	var root *os.Root
	if err == nil {
		root, err = os.OpenRoot(folder)
	}
	if err != nil {
		c.Errorf(api.Origin{Field: "spec.path"}, "%v", err)
		return
	}
	defer root.Close()
	c.items = slices.DeleteFunc(c.items, func(it Item) bool {
		return krmfile.IsOurs(it.Root) && node.Text(it.Root, "kind") == api.KindRender
	})
	for _, file := range c.render(ctx, f, options, refuseOutputLocks(source.Read(root.FS(), selection)), nil).Objects() {
		c.addFile("", file.Data)
	}
}

func (c *call) render(ctx context.Context, f Function, options *api.Render, tree *source.Tree, previous output.Previous) *output.Plan {
	scope := output.Scope{AllowRemoval: options.AllowRemoval, HowToAllow: func(name string) string {
		return "list " + name + " under allowRemoval in the function's config (the command's --allow-removal)"
	}}
	if options.Environment != "" {
		scope.Environments = []string{options.Environment}
	}
	if options.Account != "" {
		scope.Accounts = []string{options.Account}
	}
	plan, err := engine.Render{Chain: engine.Always(f.Run), Scope: scope, Previous: previous, OnlyObjects: true}.Run(ctx, tree)
	if err != nil {
		c.fail(api.Origin{}, err)
		return &output.Plan{}
	}
	c.Findings = append(c.Findings, plan.Findings...)
	return plan
}

// fail records an error that is not nil as a failure outside.
func (c *call) fail(at api.Origin, err error) {
	if err != nil {
		c.failureCode = exit.External
		c.Errorf(at, "%v", err)
	}
}
