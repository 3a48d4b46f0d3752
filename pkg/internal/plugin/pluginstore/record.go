package pluginstore

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

// recordFile has no YAML extension, so that kpt does not try to read it as an object.
const recordFile = "plugin.lock"

// Where a plugin came from.
const (
	builtIn = "built-in"
	contrib = "contrib" // a git repository
	adHoc   = "ad hoc"  // written in the source tree
)

// record is a parsed recordFile: where keelson plugin add took a folder from, and which files the folder had.
type record struct {
	Source    string            `yaml:"source"`
	Repo      string            `yaml:"repo,omitempty"`
	Directory string            `yaml:"directory,omitempty"`
	Ref       string            `yaml:"ref,omitempty"`
	Commit    string            `yaml:"commit,omitempty"`
	Files     map[string]string `yaml:"files"` // the SHA-256 of each file, by path
}

// record parses the folder's recordFile. If that is missing or damaged, the folder counts as the user's own work.
func (f *folder) record() record {
	var r record
	if yaml.Unmarshal([]byte(f.files[recordFile]), &r) != nil || r.Source == "" {
		return record{Source: adHoc}
	}
	return r
}

// setRecord adds r to the folder as its recordFile, with the digests of the current files.
func (f *folder) setRecord(r record) error {
	r.Files = digests(f.files)
	data, err := yaml.Marshal(r)
	f.files[recordFile] = "# Written by keelson plugin add.\n" + string(data)
	return err
}

// digests returns the SHA-256 of each file except the recordFile. It ignores
// the style of line ends, which git and packing may change.
func digests(files map[string]string) map[string]string {
	all := map[string]string{}
	for file, text := range files {
		if file != recordFile {
			all[file] = plugin.Checksum(string(node.UTF8([]byte(text))))
		}
	}
	return all
}

// authoredFiles returns the folder's files, without what keelson plugin init has added
// since the record: the SourcesFile, and each download that has not been edited.
func (f *folder) authoredFiles() map[string]string {
	var sources plugin.Sources
	r := f.record()
	authored := maps.Clone(f.files)
	if r.Source == adHoc || k8syaml.Unmarshal([]byte(f.files[plugin.SourcesFile]), &sources) != nil {
		return authored
	}
	for file, digest := range digests(f.files) {
		writtenByInit := file == plugin.SourcesFile || sources[file].MatchesText(digest)
		if writtenByInit && r.Files[file] == "" {
			delete(authored, file)
		}
	}
	return authored
}

// editedFiles returns, sorted, the files that were changed, added or removed since the record.
func (f *folder) editedFiles() []string {
	current, recorded := digests(f.authoredFiles()), f.record().Files
	all := maps.Clone(current)
	maps.Copy(all, recorded)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(file string) bool { return current[file] == recorded[file] })
}

// upstream returns the git address and commit that the folder was taken from, or "" if it is not from git.
func (r record) upstream() string {
	if r.Source != contrib {
		return ""
	}
	return fmt.Sprintf("%s//%s@%s (%.12s)", urls.RedactText(r.Repo), r.Directory, cmp.Or(r.Ref, "HEAD"), r.Commit)
}
