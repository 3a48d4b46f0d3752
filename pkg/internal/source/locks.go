package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// LockSuffix ends the name of every lock file.
const LockSuffix = ".lock.yaml"

// IsLockFile reports whether a file is named like a lock.
func IsLockFile(file string) bool { return strings.HasSuffix(file, LockSuffix) }

// LockFile returns the file of the lock that belongs beside a config's file.
// Under a host that tells no paths, the file of configs and locks alike is "".
func LockFile(configFile string) string {
	if configFile == "" {
		return ""
	}
	return strings.TrimSuffix(configFile, path.Ext(configFile)) + LockSuffix
}

// LocksInOutput reports whether the Platform keeps the locks in the output repository.
func (t *Tree) LocksInOutput() bool { return t.Shared.Platform.Output.Locks == api.LocksInOutput }

// LockText returns the bytes that a lock file was parsed from, or nil if there was no such file.
func (t *Tree) LockText(file string) []byte { return t.lockTexts[file] }

// emptyLock is the fault of a lock file with no lock in it. Left unnoticed, the config would start afresh, without its vetoes.
var emptyLock = &node.Error{Line: 1, Message: "this lock is empty or truncated; restore it from git"}

// ParseLockFile reads a file that must hold exactly one lock. The lock is nil if a finding is an error.
func ParseLockFile(file string, data []byte) (*api.DeliveryLock, api.Findings) {
	document := Document{File: file, fault: emptyLock}
	roots, err := node.Parse(data)
	if !errors.As(err, &document.fault) && len(roots) == 1 && node.Text(roots[0], "kind") == api.KindLock {
		document = Document{File: file, Root: roots[0]}
	}
	p := parse(document, nil)
	if p.findings.Has(api.Error) {
		return nil, p.findings
	}
	return p.value.(*api.DeliveryLock), p.findings
}

// RefuseLock gives a unit the errors of a lock that cannot be used. It empties the
// config too, as rendering that without its lock would only add misleading findings.
func RefuseLock(u *krm.Unit, findings api.Findings) {
	u.Config = &api.DeliveryConfig{Origin: u.Config.Origin, Name: u.Config.Name}
	u.Lock = nil
	u.Findings = append(u.Findings, findings...)
}

// MarkLocksStored makes the locks as they are now the ones that ChangedLocks compares with.
func (t *Tree) MarkLocksStored() { t.storedLocks = t.copyLocks() }

// copyLocks returns copies of the locks, by the file beside their config.
func (t *Tree) copyLocks() map[string][]*api.DeliveryLock {
	locks := map[string][]*api.DeliveryLock{}
	for _, u := range t.Units() {
		if u.Lock != nil {
			file := LockFile(u.Config.Origin.File)
			locks[file] = append(locks[file], versions.CloneLock(u.Lock))
		}
	}
	return locks
}

// ChangedLocks returns the new content of each file beside the configs whose locks
// have changed since they were read. A lock that only looks different on disk is not among them.
func (t *Tree) ChangedLocks() (map[string][]byte, error) {
	if t.contents == nil {
		return nil, nil // nothing can have changed a lock that was never parsed
	}
	type result struct {
		data []byte // nil if the locks have not changed
		err  error
	}
	current := t.copyLocks()
	paths := slices.Sorted(maps.Keys(current))
	changed := map[string][]byte{}
	for i, r := range concurrency.Map(paths, func(file string) (r result) {
		r.data, r.err = printIfChanged(t.storedLocks[file], current[file])
		return r
	}) {
		if r.err != nil {
			return nil, r.err
		}
		if r.data != nil {
			changed[paths[i]] = r.data
		}
	}
	return changed, nil
}

// printIfChanged spares equal locks the printing. Unequal ones may still print
// alike, as an empty list and no list do, so the text has the last word.
func printIfChanged(before, after []*api.DeliveryLock) ([]byte, error) {
	if reflect.DeepEqual(before, after) {
		return nil, nil
	}
	old, errOld := PrintLocks(before...)
	data, errNew := PrintLocks(after...)
	if err := cmp.Or(errOld, errNew); err != nil || bytes.Equal(old, data) {
		return nil, err
	}
	return data, nil
}

// PrintLocks returns the content of a file that holds some locks.
func PrintLocks(locks ...*api.DeliveryLock) ([]byte, error) {
	documents := make([][]byte, len(locks))
	for i, lock := range locks {
		root, err := lock.Node()
		if err != nil {
			return nil, err
		}
		// With a comment in it, the whole document would be printed the slow way.
		header := root.Content[0].HeadComment + "\n"
		root.Content[0].HeadComment = ""
		if documents[i], err = node.Append([]byte(header), root); err != nil {
			return nil, err
		}
		if fault, large := errors.AsType[*node.Error](node.CheckSize(documents[i])); large {
			return nil, fmt.Errorf("the lock of %s could not be read again, so its config has too much to keep: %s", lock.Name, fault.Message)
		}
	}
	return bytes.Join(documents, []byte("---\n")), nil
}
