package plugin

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// SourcesFile records, in a plugin's folder, what keelson plugin init has fetched.
const SourcesFile = "sources.lock"

// Sources is a parsed SourcesFile. Its keys are paths relative to the plugin's folder.
type Sources map[string]Fetched

// Fetched says where a file came from.
type Fetched struct {
	URL string `json:"url"`
	// SHA256 is the checksum of the bytes that were downloaded.
	SHA256 string `json:"sha256"`
	// TextSHA256 is the checksum after conversion to UTF-8 with Unix line ends, which is
	// how Keelson reads the file. It is "" if the conversion changes nothing.
	TextSHA256 string `json:"text,omitempty"`
}

// MatchesText reports whether checksum is that of the fetched file, as Keelson reads it.
func (f Fetched) MatchesText(checksum string) bool { return checksum == cmp.Or(f.TextSHA256, f.SHA256) }

// Checksum returns the SHA-256 of text, in hexadecimal.
func Checksum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// PinnedSHA256 returns source.sha256 as Checksum would write it, or "" if it is not set.
func (c *Content) PinnedSHA256() string {
	return strings.TrimPrefix(strings.ToLower(c.Source.SHA256), "sha256:")
}

// Sources parses the plugin's SourcesFile. The result is empty if there is no such file, and nil after an error.
func (i *Instance) Sources() Sources {
	var sources Sources
	if err := k8syaml.UnmarshalStrict([]byte(i.Plugin.Files[SourcesFile]), &sources); err != nil {
		i.Findings.Errorf(api.Origin{File: path.Join(Folder(i.Plugin.Name), SourcesFile)}, "%v; restore it from git", err)
		return nil
	}
	if sources == nil {
		return Sources{}
	}
	return sources
}

// checkSource reports whether a file's text is what was fetched, and what source.sha256 asks for.
func (i *Instance) checkSource(c *Content, file, text string) bool {
	pinned := c.PinnedSHA256()
	if c.Source.URL == "" && pinned == "" {
		return true
	}
	sources := i.Sources()
	relative, _ := i.PathInFolder(file)
	fetched, recorded := sources[relative]
	sum := Checksum(text)
	intact := recorded && fetched.MatchesText(sum)
	if intact {
		sum = fetched.SHA256 // source.sha256 refers to the download, before any conversion
	}
	switch tracked := recorded && c.Source.URL != ""; {
	case tracked && !intact:
		i.Findings.Errorf(c.Origin.At("source", "path"), "%s has changed since it was fetched; delete it and run keelson plugin init, or remove source.url to keep the change", file)
	case tracked && fetched.URL != c.Source.URL:
		i.Findings.Errorf(c.Origin.At("source", "url"), "%s was fetched from %s; run keelson plugin init", file, fetched.URL)
	case pinned != "" && pinned != sum:
		i.Findings.Errorf(c.Origin.At("source", "sha256"), "%s has the SHA-256 %s; correct this, or run keelson plugin init to fetch source.url again", file, sum)
	default:
		return sources != nil
	}
	return false
}

// Contents returns all the content that the plugin declares.
func (d *Definition) Contents() []*Content {
	var all []*Content
	for _, m := range d.Spec.Cluster.Kubernetes.Manifests {
		all = append(all, &m.Content)
	}
	for _, role := range d.roles() {
		for _, file := range role.Files {
			all = append(all, &file.Content)
		}
		for _, unit := range role.Systemd.Units {
			all = append(all, &unit.Content)
		}
	}
	s := d.Spec.Cluster.CloudFormation.Stacks
	for _, stack := range []Stack{s.Root, s.Network, s.ControlPlane, s.Etcd, s.NodePool} {
		for _, c := range []*Content{stack.Resources, stack.Outputs, stack.Tags} {
			if c != nil {
				all = append(all, c)
			}
		}
	}
	all = append(all, contentsOfChecks(d.Origin.At("spec"), d.Spec.PostDeployValidate)...)
	return append(all, contentsOfChecks(d.Spec.Cluster.Origin, d.Spec.Cluster.PostDeployValidate)...)
}

// contentsOfChecks returns the entries of a postDeployValidate that have a source.
func contentsOfChecks(parent api.Origin, entries []*yaml.Node) []*Content {
	var all []*Content
	for n, entry := range entries {
		if node.Get(entry, "source") != nil {
			var check NamedContent
			parent.At("postDeployValidate").Item(n).Decode(&check, new(api.Findings)) // Job reports the entry's faults
			all = append(all, &check.Content)
		}
	}
	return all
}

func (d *Definition) roles() []*Role {
	roles := &d.Spec.Cluster.Machine.Roles
	return []*Role{&roles.Controller, &roles.Worker, &roles.Etcd}
}
