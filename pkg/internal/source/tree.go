package source

import (
	"io/fs"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Tree is a parsed source tree.
type Tree struct {
	Selection krmfile.Selection
	// Only narrows the selection to some configs, by name. It may be nil.
	Only   func(config string) bool
	Shared *krm.Shared
	// Units are all of the tree's, selected or not, in the order of their files.
	// A file that is at fault and is no config is a unit with only findings, so
	// that it stops the runs that select it, and no others.
	Units []*krm.Unit
	// Standalone is what belongs to no config.
	Standalone []Standalone
	// Findings concern every unit.
	Findings api.Findings
	// Bare has, by file, the lines at which configs in Keel's format start.
	Bare map[string][]int
	// FS has the tree's files, and Kptfiles the paths of those. A host gives neither.
	FS       fs.FS
	Kptfiles []string
	// Stored has the bytes of each lock file as Read found them.
	Stored map[string][]byte

	skipped []string
}

// Selected returns the units that the run was asked for.
func (t *Tree) Selected() []*krm.Unit {
	return slices.DeleteFunc(slices.Clone(t.Units), func(u *krm.Unit) bool { return !t.Selects(u.Config.Name, u.Config.Origin.File) })
}

// Selects reports whether the run was asked for a config, which need not exist.
func (t *Tree) Selects(config, file string) bool {
	return t.Selection.Holds(file) && (t.Only == nil || t.Only(config))
}

// Report returns the findings of the tree and of the given units.
func (t *Tree) Report(units []*krm.Unit) api.Findings {
	findings := slices.Clone(t.Findings)
	for _, u := range units {
		findings = append(findings, u.Findings...)
	}
	return findings
}

// parsed is one document, parsed. value is nil if it is of no kind that we keep.
type parsed struct {
	Document
	value    any
	findings api.Findings
}

func parse(d Document, files api.Files) parsed {
	p := parsed{Document: d}
	kinds := []string{api.KindConfig, api.KindLock, api.KindPlatform, api.KindSealedCredential, api.KindPlugin, api.KindRender}
	if d.fault != nil {
		p.findings.Errorf(api.Origin{File: d.File, Line: d.fault.Line}, "%s", d.fault.Message)
		return p
	}
	at := api.Origin{File: d.File, Line: d.Root.Line}
	switch apiVersion := node.Text(d.Root, "apiVersion"); {
	case !krmfile.IsOurs(d.Root):
		p.value = api.ParseConfig(d.File, d.Root, files, &p.findings)
	case apiVersion != api.APIVersion:
		p.findings.Errorf(at.At("apiVersion"), "unknown apiVersion %q; write %s, or upgrade keelson", apiVersion, api.APIVersion)
	case d.kind() == api.KindConfig:
		p.value = api.ParseConfig(d.File, d.Root, files, &p.findings)
	case d.kind() == api.KindLock:
		p.value = api.ParseLock(d.File, d.Root, &p.findings)
	case d.kind() == api.KindPlatform:
		p.value = api.ParsePlatform(d.File, d.Root, &p.findings)
	case d.kind() == api.KindSealedCredential:
		p.value = api.ParseSealedCredential(d.File, d.Root, &p.findings)
	case d.kind() == api.KindPlugin:
		if name := node.Text(d.Root, "metadata", "name"); d.File != api.PluginFile(name) {
			p.findings.Errorf(at, "a Plugin is only found as %s; move it there", api.PluginFile(name))
		}
	case d.kind() == api.KindRender:
		api.ParseRender(d.File, d.Root, &p.findings)
	case d.kind() == "Request" || d.kind() == "Withheld":
		p.findings.Errorf(api.Origin{File: d.File}, "a kpt pipeline without emit left this file; end the pipeline with emit, and delete the file")
	default:
		p.findings.Errorf(at.At("kind"), "unknown kind %q; %s", d.kind(), names.Suggest(d.kind(), kinds))
	}
	return p
}

// checkNames refuses two configs that would write to one folder.
func (t *Tree) checkNames() {
	first := map[string]*krm.Unit{}
	for _, u := range t.Units {
		name := names.Clean(u.Config.Name)
		twin, taken := first[name]
		if !taken || name == "" {
			first[name] = u
			continue
		}
		const message = "the config at %s is also named %q; rename one"
		u.Errorf(u.Config.Origin, message, twin.Config.Origin.Position(), twin.Config.Name)
		twin.Errorf(twin.Config.Origin, message, u.Config.Origin.Position(), u.Config.Name)
	}
}

// ReportEmpty says that no config is selected. That is no error for a whole
// tree with a Platform, whose last config may have been retired.
func (t *Tree) ReportEmpty(findings *api.Findings) {
	if slices.ContainsFunc(t.Units, func(u *krm.Unit) bool { return t.Selection.Holds(u.Config.Origin.File) }) {
		return // they are for other shards
	}
	report := findings.Errorf
	if t.Selection == krmfile.Everything && t.Shared.Platform.Origin.File != "" {
		report = findings.Warnf
	}
	report(api.Origin{File: t.Selection.Path}, "there is no delivery config here; give a file or folder that holds a DeliveryConfig, or a Keel config with application and environments (under kustomize, as spec.path); keelson init writes a first one")
}
