package plugin

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Job renders an entry of a plugin's postDeployValidate. It also returns the Job's identity:
// the Job with the plugin's files and settings, so that the check runs again when any
// of them changes. Both results are nil after an error.
func Job(u *krm.Unit, entry *api.Job, place krm.Place) (job, identity *yaml.Node) {
	instances := Enabled(u, place)
	index := slices.IndexFunc(instances, func(i *Instance) bool { return i.Plugin.Name == entry.Plugin && !i.Resource.Retired })
	if index < 0 {
		return nil, nil
	}
	i := instances[index]
	switch written := entry.Manifest; {
	case node.Get(written, "manifest") != nil:
		var wrapped struct {
			Type     string     `yaml:"type"`
			Name     string     `yaml:"name"`
			Manifest *yaml.Node `yaml:"manifest"`
		}
		entry.Origin.Decode(&wrapped, i.Findings)
		if wrapped.Type != "" && wrapped.Type != "k8s/job@v1" {
			i.Findings.Errorf(entry.Origin.At("type"), "a plugin's check is a k8s/job@v1")
		}
		job = i.RenderNode(entry.Origin.At("manifest"), wrapped.Manifest)
	case node.Get(written, "spec") != nil:
		job = i.RenderNode(entry.Origin, written)
	default:
		var content NamedContent
		entry.Origin.Decode(&content, i.Findings)
		if documents, _ := i.documents(&content.Content); len(documents) == 1 {
			job = documents[0].Node
		}
	}
	kind := node.Text(job, "kind")
	if kind != "" && kind != "Job" || len(node.Items(node.Get(job, "spec", "template", "spec", "containers"))) == 0 {
		if !i.Findings.Has(api.Error) {
			i.Findings.Errorf(entry.Origin, "this must give one Job with a container, inline, under manifest, or as content or source.path")
		}
		return nil, nil
	}
	return job, node.Seq(node.Copy(job), node.Get(i.Plugin.Node(), "spec", "files"), i.settings)
}
