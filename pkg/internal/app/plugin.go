package app

import (
	"context"
	"fmt"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/kptpkg/vendoring"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
	"github.com/keelson-fn/keelson/pkg/internal/plugin/pluginit"
	"github.com/keelson-fn/keelson/pkg/internal/plugin/pluginstore"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// AddedPlugin is what keelson plugin add has done.
type AddedPlugin struct {
	Findings api.Findings
	// Folder is the plugin's folder in the source tree, and From says where its files came from.
	Folder, From string
	// Change is nil if the folder had that content already.
	Change *pluginstore.Change
}

// AddPlugin copies a built-in plugin, or one at GIT_URL//DIR@REF, into a workspace. force discards any edits of an earlier copy.
func AddPlugin(ctx context.Context, w *source.Workspace, address string, force bool) (added AddedPlugin, err error) {
	fetched, err := pluginstore.Fetch(ctx, address, vendoring.UserCache())
	if err != nil {
		return added, err
	}
	added.Folder, added.From = plugin.Folder(fetched.Name), fetched.From
	added.Change = fetched.Add(w.FS(), force, &added.Findings)
	if added.Findings.Has(api.Error) || added.Change == nil {
		return added, nil
	}
	if err := added.Change.Apply(w); err != nil {
		return added, fmt.Errorf("%w; run it again with --force to finish", err)
	}
	return added, nil
}

// ListPlugins is keelson plugin list. The list comes in spite of errors, one of which may be a misspelt plugin.
func ListPlugins(w *source.Workspace) ([]pluginstore.Entry, api.Findings) {
	tree := w.Read("")
	findings := tree.Report(tree.Selected())
	entries := pluginstore.List(w.FS(), tree.Selected(), &findings)
	return entries, findings
}

// InitPlugins is keelson plugin init.
type InitPlugins struct {
	// Recipients are age keys. Without any, those of the accounts are used.
	Recipients []string
	// Renew replaces the keys and certificates that an earlier run has made.
	Renew bool
	Now   time.Time
	// Target is asked only for locks that are kept in the output.
	Target Target
}

// Run fetches the sources, and makes the keys, of the plugins that a workspace's configs enable. It returns what it has written.
func (i InitPlugins) Run(ctx context.Context, w *source.Workspace) ([]pluginit.Step, api.Findings, error) {
	tree, err := readWithLocks(ctx, w, i.Target, "")
	if err != nil {
		return nil, nil, err
	}
	if findings, _ := checkTree(tree); findings.Has(api.Error) {
		return nil, findings, nil
	}
	plan, err := pluginit.Init{
		FS: w.FS(), Units: tree.Units(), Selection: tree.Selection, Shared: tree.Shared,
		Recipients: i.Recipients, Renew: i.Renew, Now: i.Now,
	}.Plan(ctx)
	if err != nil || plan.Has(api.Error) {
		return nil, plan.Findings, err
	}
	return plan.Steps, plan.Findings, plan.Apply(w)
}
