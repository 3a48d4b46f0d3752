package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// lockFileOf is "" under a host that tells no paths, for configs and locks alike.
func lockFileOf(u *krm.Unit) string {
	if u.Config.Origin.File == "" {
		return ""
	}
	return LockFile(u.Config.Origin.File)
}

// attach gives each lock to the config beside it. Names decide only where a
// file holds several, so that a config keeps its state when it is renamed.
func (t *part) attach(locks []parsed) {
	beside := map[string][]*krm.Unit{}
	for _, u := range t.units {
		beside[lockFileOf(u)] = append(beside[lockFileOf(u)], u)
	}
	var unmatched []parsed
	for _, p := range locks {
		lock, _ := p.value.(*api.DeliveryLock)
		units := beside[p.File]
		if len(units) > 0 && (lock == nil || p.findings.Has(api.Error)) {
			for _, u := range units {
				lockIsBroken(u, p.findings)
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
		free := slices.DeleteFunc(slices.Clone(beside[p.File]), func(u *krm.Unit) bool { return u.Lock != nil })
		switch {
		case lock == nil || p.findings.Has(api.Error):
			t.units = append(t.units, fault(t.shared, p.File, p.findings))
		case len(free) == 1 && p.File != "":
			free[0].Lock = lock
		case len(free) == 0 || !free[0].Has(api.Error):
			t.orphans = append(t.orphans, orphan{lock, beside[p.File]})
		}
	}
}

// lockIsBroken empties the config, as rendering it without its lock would only
// add misleading findings.
func lockIsBroken(u *krm.Unit, findings api.Findings) {
	u.Config, u.Lock, u.Findings = &api.DeliveryConfig{Origin: u.Config.Origin, Name: u.Config.Name}, nil, append(u.Findings, findings...)
}

func printLock(lock *api.DeliveryLock) ([]byte, error) {
	root, err := lock.Node()
	if err != nil {
		return nil, err
	}
	// With a comment in it, the whole document would be printed the slow way.
	header := root.Content[0].HeadComment + "\n"
	root.Content[0].HeadComment = ""
	data, err := node.Append([]byte(header), root)
	if fault, large := errors.AsType[*node.Error](node.CheckSize(data)); large {
		return nil, fmt.Errorf("the lock of %s could not be read again, so its config has too much to keep: %s", lock.Name, fault.Message)
	}
	return data, err
}

// orphan is a lock without a config.
type orphan struct {
	lock   *api.DeliveryLock
	beside []*krm.Unit
}

// reportOrphan also reports to the configs that it may be of:
// an update would start those afresh, or write over it.
func (t *Tree) reportOrphan(o orphan) {
	lock, beside := o.lock, o.beside
	var findings api.Findings
	findings.Errorf(lock.Origin, "the lock of %q has lost its config; move it beside the config, restore the config, or delete the lock if the config is gone for good", lock.Name)
	for _, u := range t.Units {
		if u.Lock == nil && u.Config.Name == lock.Name || slices.Contains(beside, u) {
			u.Findings = append(u.Findings, findings...)
		}
	}
	t.Units = append(t.Units, fault(t.Shared, lock.Origin.File, findings))
}

// EditLocks runs edit, and returns the new content of each lock file that it
// changed. A lock that only looks different on disk is not among them.
func (t *Tree) EditLocks(edit func()) (map[string][]byte, error) {
	wanted := map[string]bool{}
	for _, u := range t.Selected() {
		wanted[lockFileOf(u)] = true
	}
	before := t.copyLocks(wanted)
	edit()
	after := t.copyLocks(wanted)
	type result struct {
		data []byte // nil if unchanged
		err  error
	}
	files, changed := slices.Sorted(maps.Keys(after)), map[string][]byte{}
	for i, r := range concurrency.Map(files, func(file string) (r result) {
		r.data, r.err = printIfChanged(before[file], after[file])
		return r
	}) {
		if r.err != nil {
			return nil, r.err
		}
		if r.data != nil {
			changed[files[i]] = r.data
		}
	}
	return changed, nil
}

// copyLocks returns the locks in each file, also those of configs that are not selected.
func (t *Tree) copyLocks(files map[string]bool) map[string][]*api.DeliveryLock {
	copies := map[string][]*api.DeliveryLock{}
	for _, u := range t.Units {
		if file := lockFileOf(u); u.Lock != nil && files[file] {
			copies[file] = append(copies[file], versions.CloneLock(u.Lock))
		}
	}
	return copies
}

// printIfChanged spares equal locks the printing. Unequal ones may still print
// alike, as an empty list and none do, so the text has the last word.
func printIfChanged(before, after []*api.DeliveryLock) ([]byte, error) {
	if reflect.DeepEqual(before, after) {
		return nil, nil
	}
	old, errOld := printLocks(before)
	data, err := printLocks(after)
	if err = cmp.Or(errOld, err); err != nil || bytes.Equal(old, data) {
		return nil, err
	}
	return data, nil
}

func printLocks(list []*api.DeliveryLock) ([]byte, error) {
	documents := make([][]byte, len(list))
	for i, lock := range list {
		var err error
		if documents[i], err = printLock(lock); err != nil {
			return nil, err
		}
	}
	return bytes.Join(documents, []byte("---\n")), nil
}
