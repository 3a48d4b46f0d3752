package plugin

import (
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// TreeFiles returns the text of each file outside its folder that the plugin reads, by path.
// A template can compute a path, so the files are found by rendering every template.
func (i *Instance) TreeFiles() map[string]string {
	found := map[string]string{}
	reader := *i
	reader.Override = nil
	record := func(file string) (string, bool) {
		text, err := reader.ReadFile(file)
		if _, inFolder := i.PathInFolder(file); err == nil && !inFolder {
			found[file] = text
		}
		// A file that cannot be read, such as a private key, must not stop the template before its later reads.
		return text, true
	}
	for _, keypair := range i.Spec.Cluster.PKI.Keypairs {
		record(CertificateFile(keypair.Name))
		if keypair.Signer != "" {
			record(CertificateFile(keypair.Signer))
		}
	}
	recorder := *i
	recorder.Override = record
	recorder.Findings = &api.Findings{}
	roots, _ := node.Parse([]byte(i.Plugin.Files[DefinitionFile])) // Read has already parsed this text
	for _, pool := range append(slices.Collect(maps.Keys(i.pools.byName)), "") {
		recorder.Pool = pool
		recorder.mergeValues(i.pools.byName[pool].values)
		recorder.renderAll(roots[0])
	}
	return found
}

// renderAll renders each template at or below a node of the definition.
func (i *Instance) renderAll(n *yaml.Node) {
	if from := node.Get(n, "source"); node.IsMap(from) && node.Text(n, "type") != Binary && node.Text(n, "type") != Credential {
		var c Content
		c.Source.Path, c.Source.Cert = node.Text(from, "path"), node.Text(from, "cert")
		i.RenderContent(&c)
	}
	i.RenderText(api.Origin{}, n.Value)
	for _, child := range n.Content {
		i.renderAll(child)
	}
}
