package api

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// ConfigArtifact is the type, the reference and the repository of the artifact that promoteConfig
// adds. Its versions are snapshots of the config's [Shared] part.
const ConfigArtifact = "config"

// configArtifact returns the artifact that promoteConfig adds, or nil.
func (c *DeliveryConfig) configArtifact() *Artifact {
	return find(c.Artifacts, func(a *Artifact) bool { return a.Type == ConfigArtifact })
}

// isExternal reports whether the artifact is published outside the config, unlike the ConfigArtifact.
func (a *Artifact) isExternal() bool { return a != nil && a.Type != ConfigArtifact }

// Snapshot returns the config's shared part, with the files that it names, as a release of
// [ConfigArtifact]. It returns nil without promoteConfig. The version depends on what the shared part
// means, not on its layout or comments.
func (c *DeliveryConfig) Snapshot() (*Release, error) {
	if !c.PromoteConfig {
		return nil, nil
	}
	files := node.Seq()
	for _, r := range c.Resources {
		documents := node.Seq()
		for _, m := range r.Manifests {
			// Paths are stored relative to the resource's, so that moving the config with its files keeps the version.
			within := strings.TrimPrefix(m.Origin.File, r.file)
			documents.Content = append(documents.Content, node.Map("file", within, "document", m.Node))
		}
		if len(r.Manifests) > 0 {
			files.Content = append(files.Content, node.Map("path", cmp.Or(r.Spec.Path, "/"+r.file), "documents", documents))
		}
	}
	root := node.Map("resources", copyForSnapshot(node.Get(c.Origin.node, "resources"), false), "values", node.Merge(c.Values), "files", files)
	text, err := node.Encode(root)
	return &Release{Version: snapshotVersion(root), Repository: ConfigArtifact, Snapshot: string(text)}, err
}

// copyForSnapshot copies resources so that they mean the same when they are read back from a snapshot.
// Keelson's own fields are read as they were typed, so they become strings. The fields that hold
// free-form content are read as Kubernetes reads them, so they become canonical.
func copyForSnapshot(n *yaml.Node, isFIAAS bool) *yaml.Node {
	isFIAAS = isFIAAS || node.Text(n, "kind") == ResourceApplication
	switch {
	case node.IsNull(n):
		return node.From(nil)
	case node.IsMap(n):
		mapping := node.Map()
		for key, value := range node.Fields(n) {
			if slices.Contains([]string{"template", "config", "identity", "values", "nodePools"}, key.Value) {
				node.Set(mapping, canonical(value, isFIAAS), key.Value)
			} else {
				node.Set(mapping, copyForSnapshot(value, isFIAAS), key.Value)
			}
		}
		return mapping
	case node.IsSeq(n):
		list := node.Seq()
		for _, item := range node.Items(n) {
			list.Content = append(list.Content, copyForSnapshot(item, isFIAAS))
		}
		return list
	}
	return node.String(n.Value)
}

func snapshotVersion(root *yaml.Node) Version {
	// node.Hash ignores comments, but those that mark a setter change what is rendered.
	setterComments := node.Seq()
	node.WalkScalars(root, func(keys []string, scalar *yaml.Node, _ bool) {
		for _, comment := range []string{scalar.HeadComment, scalar.LineComment} {
			if strings.Contains(comment, "kpt-") || strings.Contains(comment, "io.k8s.cli.") {
				setterComments.Content = append(setterComments.Content, node.String(strings.Join(keys, ".")+comment))
			}
		}
	})
	slices.SortFunc(setterComments.Content, func(a, b *yaml.Node) int { return strings.Compare(a.Value, b.Value) })
	hash := node.Hash(root, setterComments)
	return Version{Tag: hash[:8], Digest: "sha256:" + hash}
}

// At returns the config as it applies under a lock. With promoteConfig, each environment gets the
// shared part from the snapshot that it runs, or as it is written if it runs none yet. The lock's
// previews are added after the other environments. With a nil lock, the result is the config as it is
// written. The receiver is not changed.
func (c *DeliveryConfig) At(lock *DeliveryLock, f *Findings) *DeliveryConfig {
	if c.written != nil {
		c = c.written
	}
	if lock == nil || !c.PromoteConfig && len(lock.Previews) == 0 {
		return c
	}
	result := *c
	result.written = c
	result.Environments = slices.Clone(c.Environments)
	if c.PromoteConfig {
		c.useSnapshots(&result, lock, f)
	}
	result.Environments = append(result.Environments, result.previews(lock, f)...)
	return &result
}

// useSnapshots composes each environment of result again, from the snapshot that the lock says it runs.
func (c *DeliveryConfig) useSnapshots(result *DeliveryConfig, lock *DeliveryLock, f *Findings) {
	sharedByVersion := map[Version]*Shared{}
	if latest, err := c.Snapshot(); err == nil {
		sharedByVersion[latest.Version] = &c.Shared // unlike the stored copy, it gives findings with line numbers
	}
	for i, e := range c.Environments {
		release := lock.Current(e.Name, ConfigArtifact)
		if release == nil || e.Retired {
			continue
		}
		if sharedByVersion[release.Version] == nil {
			sharedByVersion[release.Version] = c.readSnapshot(release, f)
		}
		result.Environments[i] = e.compose(c, sharedByVersion[release.Version], f)
		// An artifact that only the newest shared part uses is promoted here too, so that it has a version
		// by the time that snapshot arrives.
		result.Environments[i].Artifacts = sortedArtifacts(slices.Concat(result.Environments[i].Required, e.Required))
	}
}

// readSnapshot parses a shared part that is stored in the lock, using the files that are stored with it.
func (c *DeliveryConfig) readSnapshot(release *Release, f *Findings) *Shared {
	shared := &Shared{}
	at := Origin{File: c.Origin.File, Field: "(snapshot " + release.Version.Tag + ")"}
	roots, err := node.Parse([]byte(release.Snapshot))
	if err != nil || len(roots) != 1 || snapshotVersion(roots[0]) != release.Version {
		f.Errorf(at, "this snapshot in the lock is not what its hash says; restore the lock from git")
		return shared
	}
	at.node = node.WithoutLines(roots[0])
	stored := node.Items(node.Delete(at.node, "files"))
	files := func(full string, _ Origin, _ *Findings) (manifests []Manifest) {
		i := slices.IndexFunc(stored, func(n *yaml.Node) bool {
			// A plugin's path is stored from the root of the source tree, and any other from the config.
			return node.Text(n, "path") == "/"+full || path.Join(path.Dir(c.Origin.File), node.Text(n, "path")) == full
		})
		if i < 0 {
			return nil
		}
		for _, n := range node.Items(node.Get(stored[i], "documents")) {
			manifests = append(manifests, Manifest{Origin{File: full + node.Text(n, "file")}, node.Get(n, "document")})
		}
		return manifests
	}
	// Only errors are passed on. The snapshot's warnings were shown when it was new, and nobody can fix them in the lock.
	var findings Findings
	decoder{Findings: &findings, tolerant: true}.decode(at, shared)
	shared.check(c, at, files, &findings)
	for _, finding := range findings {
		if finding.Severity == Error {
			f.Errorf(finding.Origin, "%s; an environment still runs this snapshot, so keep what it needs until a newer one has arrived there", finding.Message)
		}
	}
	return shared
}
