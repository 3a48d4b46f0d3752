package source

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Assemble parses the documents, and gives each config its lock.
func Assemble(documents []Document, files api.Files, selection krmfile.Selection) *Tree {
	t := newTree(selection, documents)
	t.join(concurrency.Map(families(documents, func(d Document) string { return d.File }), func(family []Document) *part {
		return t.assemble(family, files)
	}))
	return t
}

// newTree takes from some documents what all configs share.
func newTree(selection krmfile.Selection, documents []Document) *Tree {
	t := &Tree{Selection: selection, Shared: &krm.Shared{}, Bare: map[string][]int{}, Stored: map[string][]byte{}}
	for _, d := range documents {
		t.Shared.CRDs = append(t.Shared.CRDs, definitions(d)...)
	}
	shared := slices.DeleteFunc(slices.Clone(documents), func(d Document) bool { return !d.shared() })
	for _, p := range concurrency.Map(shared, func(d Document) parsed { return parse(d, nil) }) {
		switch value := p.value.(type) {
		case *api.Platform:
			if first := t.Shared.Platform; first != nil {
				p.findings.Errorf(value.Origin, "a source tree has one Platform, and %s is another; remove one, or render their folders apart", first.Origin.Position())
			}
			t.Shared.Platform = cmp.Or(t.Shared.Platform, value)
		case *api.SealedCredential:
			t.Shared.Credentials = append(t.Shared.Credentials, value)
		}
		t.Findings = append(t.Findings, p.findings...)
	}
	t.Shared.Platform = cmp.Or(t.Shared.Platform, api.DefaultPlatform())
	return t
}

// families groups what is of a config's file with what is of its lock's.
func families[T any](members []T, fileOf func(T) string) [][]T {
	var all [][]T
	index := map[string]int{}
	for _, m := range members {
		stem := strings.TrimSuffix(fileOf(m), path.Ext(fileOf(m)))
		for strings.HasSuffix(stem, ".lock") {
			stem = strings.TrimSuffix(stem, ".lock")
		}
		if _, known := index[stem]; !known {
			index[stem], all = len(all), append(all, nil)
		}
		all[index[stem]] = append(all[index[stem]], m)
	}
	return all
}

// part is what one family of files adds to a tree.
type part struct {
	shared     *krm.Shared
	units      []*krm.Unit
	orphans    []orphan
	standalone []Document
	// claimed has the files that its configs deploy.
	claimed []string
	// bare has where its configs in Keel's format start.
	bare []api.Origin
}

// assemble does not change the tree, so that families can be assembled at once.
func (t *Tree) assemble(family []Document, files api.Files) *part {
	p := &part{shared: t.Shared}
	var configs, locks []Document
	for _, d := range family {
		switch {
		case d.shared(), IsDefinition(d.Root):
		case kube.FunctionFor(d.Root) != "":
			p.standalone = append(p.standalone, d)
		case d.kind() == api.KindLock || isLockFile(d.File) && d.fault != nil:
			locks = append(locks, d)
		default:
			configs = append(configs, d)
		}
	}
	files = withBuiltIns(files)
	parseOne := func(d Document) parsed { return parse(d, files) }
	parsedLocks := concurrency.Map(locks, parseOne)
	for _, d := range concurrency.Map(configs, parseOne) {
		config, isConfig := d.value.(*api.DeliveryConfig)
		switch {
		case isConfig:
			p.units = append(p.units, &krm.Unit{Config: config, Shared: t.Shared, Findings: d.findings})
			if !krmfile.IsOurs(d.Root) {
				p.bare = append(p.bare, api.Origin{File: d.File, Line: d.Root.Line})
			}
		case isLockFile(d.File):
			parsedLocks = append(parsedLocks, d)
		case len(d.findings) > 0:
			p.units = append(p.units, fault(t.Shared, d.File, d.findings))
		}
	}
	p.attach(parsedLocks)
	for _, u := range p.units {
		fitLock(u)
		p.claimed = append(p.claimed, DeployedFiles(u.Config)...)
	}
	return p
}

// fault returns the unit of a file that is at fault, and is no config.
func fault(shared *krm.Shared, file string, findings api.Findings) *krm.Unit {
	return &krm.Unit{Config: &api.DeliveryConfig{Origin: api.Origin{File: file}}, Shared: shared, Findings: findings}
}

// join adds the parts, and runs the checks across them.
func (t *Tree) join(parts []*part) {
	var standalone []Document
	claimed := map[string]bool{}
	for _, p := range parts {
		t.Units, standalone = append(t.Units, p.units...), append(standalone, p.standalone...)
		for _, at := range p.bare {
			t.Bare[at.File] = append(t.Bare[at.File], at.Line)
		}
		for _, file := range p.claimed {
			claimed[file] = true
		}
	}
	slices.SortStableFunc(t.Units, func(a, b *krm.Unit) int { return cmp.Compare(a.Config.Origin.File, b.Config.Origin.File) })
	t.checkNames()
	for _, p := range parts {
		for _, o := range p.orphans {
			t.reportOrphan(o)
		}
	}
	t.addStandalone(standalone, claimed)
	t.checkScopes()
}
