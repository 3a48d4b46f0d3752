package pluginstore

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

// recordFile has no YAML extension, so that kpt passes it by.
const recordFile = "plugin.lock"

// The sources of a plugin.
const (
	builtIn = "built-in"
	contrib = "contrib"
	adHoc   = "ad hoc"
)

// record says where plugin add took a folder from, and what was in it.
type record struct {
	Source    string            `yaml:"source"`
	Repo      string            `yaml:"repo,omitempty"`
	Directory string            `yaml:"directory,omitempty"`
	Ref       string            `yaml:"ref,omitempty"`
	Commit    string            `yaml:"commit,omitempty"`
	Files     map[string]string `yaml:"files"` // each one's SHA-256
}

// record takes a folder with none, or a damaged one, for the user's own work.
func (f *folder) record() record {
	var r record
	if yaml.Unmarshal([]byte(f.files[recordFile]), &r) != nil || r.Source == "" {
		return record{Source: adHoc}
	}
	return r
}

// setRecord records the files as they are now.
func (f *folder) setRecord(r record) error {
	r.Files = digests(f.files)
	data, err := yaml.Marshal(r)
	f.files[recordFile] = "# Written by keelson plugin add.\n" + string(data)
	return err
}

// digests ignores line ends, which git and packing may change.
func digests(files map[string]string) map[string]string {
	all := map[string]string{}
	for file, text := range files {
		if file != recordFile {
			all[file] = plugin.Checksum(string(node.UTF8([]byte(text))))
		}
	}
	return all
}

// authored returns the files without those that plugin init has written since the record.
func (f *folder) authored() map[string]string {
	var sources plugin.Sources
	r, files := f.record(), maps.Clone(f.files)
	if r.Source == adHoc || k8syaml.Unmarshal([]byte(files[plugin.SourcesFile]), &sources) != nil {
		return files
	}
	now := digests(files)
	maps.DeleteFunc(files, func(file, _ string) bool {
		fetched := sources[file]
		return r.Files[file] == "" && (file == plugin.SourcesFile || file != recordFile && now[file] == cmp.Or(fetched.Text, fetched.SHA256))
	})
	return files
}

// edited returns, sorted, the files that were changed, added or removed since the record.
func (f *folder) edited() []string {
	now, then := digests(f.authored()), f.record().Files
	all := maps.Clone(now)
	maps.Copy(all, then)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(file string) bool { return now[file] == then[file] })
}

// upstream describes where the folder was taken from, or is "".
func (r record) upstream() string {
	if r.Source != contrib {
		return ""
	}
	return fmt.Sprintf("%s//%s@%s (%.12s)", r.Repo, r.Directory, cmp.Or(r.Ref, "HEAD"), r.Commit)
}
