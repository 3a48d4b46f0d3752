// Package pluginit is the impure stage of plugins: it fetches their sources, makes
// their keypairs, and seals the Secrets that hold a private key.
//
// [Init.Plan] does all of that in memory, and [Plan.Apply] writes the result. No
// private key outlives the plan but in sealed form, and nothing here decrypts.
package pluginit

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Init is one run of keelson plugin init. It changes the plugins in Units.
type Init struct {
	FS fs.FS
	// Units are all of the source tree's, and Selection says whose plugins to prepare.
	Units     []*krm.Unit
	Selection krmfile.Selection
	Shared    *krm.Shared
	// Recipients, if any, take the place of the accounts' own.
	Recipients []string
	Renew      bool
	Now        time.Time
}

// run is an Init under way.
type run struct {
	Init
	*Plan
	// edits has, by plugin, what changes in it.
	edits map[string]*edit
}

// Plan decides what to write. The plan must not be applied if a finding is an error.
func (in Init) Plan(ctx context.Context) (*Plan, error) {
	r := &run{in, &Plan{files: map[string][]byte{}}, map[string]*edit{}}
	promoted := r.inSnapshots() // before the plugins change
	// Values may ask for a certificate that is yet to be made.
	uses := r.uses(func(file string) ([]byte, error) {
		data, err := r.read(file)
		if errors.Is(err, fs.ErrNotExist) && isCertificate(file) {
			return []byte("pending"), nil
		}
		return data, err
	})
	if r.Has(api.Error) {
		return r.Plan, nil
	}
	if err := r.fetch(ctx, uses); err != nil || r.Has(api.Error) {
		return r.Plan, err
	}
	keys := r.makeKeypairs(declarations(uses))
	if r.Has(api.Error) {
		return r.Plan, nil
	}
	r.seal(r.uses(r.read), keys, promoted)
	if r.Has(api.Error) {
		return r.Plan, nil
	}
	return r.Plan, r.repack()
}

// read returns a file of the tree as the plan so far leaves it.
func (r *run) read(file string) ([]byte, error) {
	if data := r.files[file]; data != nil {
		return data, nil
	}
	return files.Read(r.FS, file)
}

func isCertificate(file string) bool {
	_, isKey := plugin.KeypairOfKey(file)
	return !isKey && plugin.CertificateFile(strings.TrimSuffix(path.Base(file), ".pem")) == file
}

// use is a plugin in one environment and account.
type use struct {
	*plugin.Instance
	selected bool
	// snapshot is set if it comes from the lock, and not from the files.
	snapshot bool
}

// uses returns the plugins of all configs, as they share their keypairs. Only
// those that are selected and can be mended report findings.
func (r *run) uses(read func(string) ([]byte, error)) []use {
	shared := *r.Shared
	shared.ReadFile = read
	var written, snapshots []use
	for _, u := range r.Units {
		if u.Has(api.Error) {
			continue
		}
		selected := r.Selection.Holds(u.Config.Origin.File)
		unit := &krm.Unit{Config: u.Config.At(nil, new(api.Findings)), Lock: u.Lock, Shared: &shared}
		r.refresh(unit.Config)
		for _, i := range running(unit) {
			if selected {
				i.Findings = &r.Findings
			}
			written = append(written, use{i, selected, false})
		}
		if selected {
			r.Findings = append(r.Findings, unit.Findings...)
		}
		if u.Config.PromoteConfig {
			for _, i := range running(&krm.Unit{Config: u.Config.At(u.Lock, new(api.Findings)), Lock: u.Lock, Shared: &shared}) {
				snapshots = append(snapshots, use{i, selected, true})
			}
		}
	}
	return append(written, snapshots...)
}

// inSnapshots returns the credentials that kpt needs for the snapshots that still
// run. It has no files, so it uses the certificates that were packed into them.
func (r *run) inSnapshots() map[string]bool {
	shared, needed := *r.Shared, map[string]bool{}
	shared.ReadFile = nil
	for _, u := range r.Units {
		if u.Has(api.Error) || !u.Config.PromoteConfig {
			continue
		}
		for _, i := range running(&krm.Unit{Config: u.Config.At(u.Lock, new(api.Findings)), Lock: u.Lock, Shared: &shared}) {
			_, secrets, _ := i.Manifests()
			for _, s := range secrets {
				needed[s.Credential] = true
			}
		}
	}
	return needed
}

// running returns a unit's plugins in each of its places, without the retired ones.
func running(u *krm.Unit) []*plugin.Instance {
	var all []*plugin.Instance
	for _, e := range u.Config.Environments {
		for _, account := range e.Accounts {
			if !e.Retired {
				all = append(all, plugin.Enabled(u, krm.Place{Config: u.Config.Name, Environment: e.Name, Account: account})...)
			}
		}
	}
	return slices.DeleteFunc(all, func(i *plugin.Instance) bool { return i.Resource.Retired })
}
