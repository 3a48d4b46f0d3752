package source

import (
	"path"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// family is what a config's file and its lock's file hold. It can be parsed without any other family.
type family struct {
	shared *krm.Shared
	units  []*krm.Unit
	// orphans are the locks that none of the family's configs has taken.
	orphans    []*api.DeliveryLock
	standalone []Document
	// bare has where the configs in Keel's format start.
	bare []api.Origin
	// lockTexts has the bytes that each lock file was parsed from.
	lockTexts map[string][]byte
}

// Assemble makes a tree of the documents that a KRM host has handed over.
func Assemble(documents []Document, files api.Files) *Tree {
	t := newTree(krmfile.Everything, documents)
	for _, members := range groupByFamily(documents, func(d Document) string { return d.File }) {
		t.families = append(t.families, func() *family { return parseFamily(t.Shared, members, files) })
	}
	return t
}

// groupByFamily puts what comes from a config's file together with what comes from its lock's.
func groupByFamily[T any](members []T, fileOf func(T) string) [][]T {
	var groups [][]T
	positions := map[string]int{}
	for _, m := range members {
		stem := strings.TrimSuffix(fileOf(m), path.Ext(fileOf(m)))
		for strings.HasSuffix(stem, ".lock") {
			stem = strings.TrimSuffix(stem, ".lock")
		}
		if _, known := positions[stem]; !known {
			positions[stem] = len(groups)
			groups = append(groups, nil)
		}
		groups[positions[stem]] = append(groups[positions[stem]], m)
	}
	return groups
}

// parseFamily parses the configs, and gives each its lock.
func parseFamily(shared *krm.Shared, documents []Document, files api.Files) *family {
	f := &family{shared: shared}
	var configs, locks []Document
	for _, d := range documents {
		switch {
		case d.isShared(), IsDefinition(d.Root):
		case kube.FunctionFor(d.Root) != "":
			f.standalone = append(f.standalone, d)
		case d.kind() == api.KindLock || IsLockFile(d.File) && d.fault != nil:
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
			f.units = append(f.units, &krm.Unit{Config: config, Shared: shared, Findings: d.findings})
			if !krmfile.IsOurs(d.Root) {
				f.bare = append(f.bare, api.Origin{File: d.File, Line: d.Root.Line})
			}
		case IsLockFile(d.File):
			parsedLocks = append(parsedLocks, d)
		case len(d.findings) > 0:
			f.units = append(f.units, faultyFile(shared, d.File, d.findings))
		}
	}
	f.attach(parsedLocks)
	for _, u := range f.units {
		FitToLock(u)
	}
	return f
}

// faultyFile returns the unit of a file that has errors, and is no config.
func faultyFile(shared *krm.Shared, file string, findings api.Findings) *krm.Unit {
	return &krm.Unit{Config: &api.DeliveryConfig{Origin: api.Origin{File: file}}, Shared: shared, Findings: findings}
}

// attach gives each lock to the config beside it. Names decide only where a
// file holds several configs, so that a config keeps its state when it is renamed.
func (f *family) attach(locks []parsed) {
	beside := map[string][]*krm.Unit{}
	for _, u := range f.units {
		file := LockFile(u.Config.Origin.File)
		beside[file] = append(beside[file], u)
	}
	var unmatched []parsed
	for _, p := range locks {
		lock, _ := p.value.(*api.DeliveryLock)
		units := beside[p.File]
		if len(units) > 0 && (lock == nil || p.findings.Has(api.Error)) {
			for _, u := range units {
				RefuseLock(u, p.findings)
			}
			continue
		}
		i := slices.IndexFunc(units, func(u *krm.Unit) bool { return u.Lock == nil && u.Config.Name == lock.Name })
		if i < 0 {
			unmatched = append(unmatched, p)
			continue
		}
		units[i].Lock = lock
	}
	for _, p := range unmatched {
		lock, _ := p.value.(*api.DeliveryLock)
		lockless := slices.DeleteFunc(slices.Clone(beside[p.File]), func(u *krm.Unit) bool { return u.Lock != nil })
		switch {
		case lock == nil || p.findings.Has(api.Error):
			f.units = append(f.units, faultyFile(f.shared, p.File, p.findings))
		case len(lockless) == 1 && p.File != "":
			lockless[0].Lock = lock
		case len(lockless) == 0 || !lockless[0].Has(api.Error):
			f.orphans = append(f.orphans, lock)
		}
	}
}
