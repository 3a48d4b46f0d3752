// Package pluginit does the work for plugins that a render cannot, since a render is pure and offline:
// it fetches their sources, makes their keypairs, and seals the Secrets that hold a private key.
//
// [Init.Plan] does all of that in memory, and [Plan.Apply] writes the result. A
// private key is written only in sealed form, and nothing here decrypts.
package pluginit

import (
	"context"
	"errors"
	"io/fs"
	"slices"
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
	// Units has every unit of the source tree. Selection picks the units whose plugins are prepared.
	Units     []*krm.Unit
	Selection krmfile.Selection
	Shared    *krm.Shared
	// Recipients, if any, take the place of the accounts' own.
	Recipients []string
	Renew      bool
	Now        time.Time
}

// run is the state of one call of Init.Plan.
type run struct {
	Init
	*Plan
	// edits has the changes to each plugin, by the plugin's name.
	edits map[string]*edit
}

// Plan decides what to write. The plan must not be applied if a finding is an error.
func (in Init) Plan(ctx context.Context) (*Plan, error) {
	r := &run{Init: in, Plan: &Plan{files: map[string][]byte{}}, edits: map[string]*edit{}}
	neededBySnapshots := r.snapshotCredentials() // must come before any change to the plugins
	// A plugin's values may read a certificate that this run has yet to make, so give them a placeholder.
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
	r.seal(r.uses(r.read), keys, neededBySnapshots)
	if r.Has(api.Error) {
		return r.Plan, nil
	}
	return r.Plan, r.repack()
}

// read returns a file of the source tree, with the writes that are planned so far.
func (r *run) read(file string) ([]byte, error) {
	if data := r.files[file]; data != nil {
		return data, nil
	}
	return files.Read(r.FS, file)
}

func isCertificate(file string) bool {
	_, ok := plugin.KeypairOfCertificate(file)
	return ok
}

// use is a plugin in one environment and account.
type use struct {
	*plugin.Instance
	// selected is set if Init.Selection holds the plugin's config.
	selected bool
	// snapshot is set if the plugin comes from a snapshot in the lock, and not from the files.
	snapshot bool
}

// uses returns the plugins of all configs, selected or not, because configs share keypairs. Only
// the selected configs report findings, and not for their snapshots, which a user cannot edit.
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
		r.applyEdits(unit.Config)
		for _, i := range running(unit) {
			if selected {
				i.Findings = &r.Findings
			}
			written = append(written, use{Instance: i, selected: selected})
		}
		if selected {
			r.Findings = append(r.Findings, unit.Findings...)
		}
		for _, i := range runningInSnapshots(u, &shared) {
			snapshots = append(snapshots, use{Instance: i, selected: selected, snapshot: true})
		}
	}
	return append(written, snapshots...)
}

// snapshotCredentials returns the names of the credentials that kpt needs to render the snapshots
// that still run. Under kpt no file can be read, so a snapshot uses the certificates packed into it.
func (r *run) snapshotCredentials() map[string]bool {
	needed := map[string]bool{}
	shared := *r.Shared
	shared.ReadFile = nil
	for _, u := range r.Units {
		if u.Has(api.Error) {
			continue
		}
		for _, i := range runningInSnapshots(u, &shared) {
			_, secrets, _ := i.Manifests()
			for _, s := range secrets {
				needed[s.Credential] = true
			}
		}
	}
	return needed
}

// runningInSnapshots is running for the config as the lock's snapshots have it. Only promoteConfig makes snapshots.
func runningInSnapshots(u *krm.Unit, shared *krm.Shared) []*plugin.Instance {
	if !u.Config.PromoteConfig {
		return nil
	}
	return running(&krm.Unit{Config: u.Config.At(u.Lock, new(api.Findings)), Lock: u.Lock, Shared: shared})
}

// running returns a unit's plugins in each of its places, except for retired plugins and environments.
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
