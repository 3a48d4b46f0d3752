package api

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// ConfigArtifact is the type, the reference and the repository of the artifact
// that promoteConfig adds.
const ConfigArtifact = "config"

func (c *DeliveryConfig) configArtifact() *Artifact {
	return find(c.Artifacts, func(a *Artifact) bool { return a.Type == ConfigArtifact })
}

// isReleased is false for the config's own artifact.
func (a *Artifact) isReleased() bool { return a != nil && a.Type != ConfigArtifact }

// Snapshot returns the shared part as it is written now, as a release of the
// artifact config, or nil without promoteConfig. Its version depends on what the
// part means, not on its layout or comments.
func (c *DeliveryConfig) Snapshot() (*Release, error) {
	if !c.PromoteConfig {
		return nil, nil
	}
	files := node.Seq()
	for _, r := range c.Resources {
		documents := node.Seq()
		for _, m := range r.Manifests {
			// From the resource's path, so that moving both together changes nothing.
			within := strings.TrimPrefix(m.Origin.File, r.file)
			documents.Content = append(documents.Content, node.Map("file", within, "document", m.Node))
		}
		if len(r.Manifests) > 0 {
			files.Content = append(files.Content, node.Map("path", cmp.Or(r.Spec.Path, "/"+r.file), "documents", documents))
		}
	}
	root := node.Map("resources", asTyped(node.Get(c.Origin.node, "resources"), false), "values", node.Merge(c.Values), "files", files)
	text, err := node.Encode(root)
	return &Release{Version: snapshotVersion(root), Repository: ConfigArtifact, Snapshot: string(text)}, err
}

// asTyped copies resources so that they read back the same: their own fields
// are read as they were typed, and their content as Kubernetes reads it.
func asTyped(n *yaml.Node, isFIAAS bool) *yaml.Node {
	isFIAAS = isFIAAS || node.Text(n, "kind") == ResourceApplication
	c := node.Seq()
	switch {
	case node.IsNull(n):
		return node.From(nil)
	case node.IsMap(n):
		c = node.Map()
		for key, value := range node.Fields(n) {
			if slices.Contains([]string{"template", "config", "identity", "values", "nodePools"}, key.Value) {
				node.Set(c, canonical(value, isFIAAS), key.Value)
			} else {
				node.Set(c, asTyped(value, isFIAAS), key.Value)
			}
		}
	case !node.IsSeq(n):
		return node.String(n.Value)
	}
	for _, item := range node.Items(n) {
		c.Content = append(c.Content, asTyped(item, isFIAAS))
	}
	return c
}

func snapshotVersion(root *yaml.Node) Version {
	// The comments that mark a setter are part of the meaning.
	marks := node.Seq()
	node.WalkScalars(root, func(path []string, scalar *yaml.Node, _ bool) {
		for _, comment := range []string{scalar.HeadComment, scalar.LineComment} {
			if strings.Contains(comment, "kpt-") || strings.Contains(comment, "io.k8s.cli.") {
				marks.Content = append(marks.Content, node.String(strings.Join(path, ".")+comment))
			}
		}
	})
	slices.SortFunc(marks.Content, func(a, b *yaml.Node) int { return strings.Compare(a.Value, b.Value) })
	hash := node.Hash(root, marks)
	return Version{Tag: hash[:8], Digest: "sha256:" + hash}
}

// At returns the config with each environment composed from the snapshot that a
// lock gives it. Where there is none, or the lock is nil, that is the shared
// part as it is written. The lock's previews follow the other environments.
func (c *DeliveryConfig) At(lock *DeliveryLock, f *Findings) *DeliveryConfig {
	if c.written != nil {
		c = c.written
	}
	if lock == nil || !c.PromoteConfig && len(lock.Previews) == 0 {
		return c
	}
	bound := *c
	bound.written, bound.Environments = c, slices.Clone(c.Environments)
	if c.PromoteConfig {
		c.useSnapshots(&bound, lock, f)
	}
	bound.Environments = append(bound.Environments, bound.previews(lock, f)...)
	return &bound
}

func (c *DeliveryConfig) useSnapshots(bound *DeliveryConfig, lock *DeliveryLock, f *Findings) {
	parts := map[Version]*Shared{}
	if latest, err := c.Snapshot(); err == nil {
		parts[latest.Version] = &c.Shared // whose findings have lines
	}
	for i, e := range c.Environments {
		release := lock.Current(e.Name, ConfigArtifact)
		if release == nil || e.Retired {
			continue
		}
		if parts[release.Version] == nil {
			parts[release.Version] = c.readSnapshot(release, f)
		}
		bound.Environments[i] = e.compose(c, parts[release.Version], f)
		// What only a later snapshot uses must be able to get here ahead of it.
		bound.Environments[i].Artifacts = sortedSet(slices.Concat(bound.Environments[i].Required, e.Required))
	}
}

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
			// A plugin's starts at the source tree's root.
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
	// Its warnings were shown when it was new, and cannot be mended any more.
	var findings Findings
	decoder{Findings: &findings, inherited: true}.decode(at, shared)
	shared.check(c, at, files, &findings)
	for _, finding := range findings {
		if finding.Severity == Error {
			f.Errorf(finding.Origin, "%s; an environment still runs this snapshot, so keep what it needs until a newer one has arrived there", finding.Message)
		}
	}
	return shared
}
