package plugin

import (
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// TreeFiles returns the files outside its folder that the plugin reads. A
// template can compute a path, so they are found by rendering each one.
func (i *Instance) TreeFiles() map[string]string {
	found, plain, spy := map[string]string{}, *i, *i
	plain.Override, spy.Findings = nil, &api.Findings{}
	spy.Override = func(file string) (string, bool) {
		text, err := plain.ReadFile(file)
		if err == nil && !strings.HasPrefix(file, i.folder()+"/") {
			found[file] = text
		}
		// A private key is never there, and the template must get past it.
		return text, true
	}
	for _, k := range i.Spec.Cluster.PKI.Keypairs {
		spy.Override(CertificateFile(k.Name))
		if k.Signer != "" {
			spy.Override(CertificateFile(k.Signer))
		}
	}
	roots, _ := node.Parse([]byte(i.Plugin.Files["plugin.yaml"])) // Read has parsed it
	for _, pool := range append(slices.Collect(maps.Keys(i.pools.byName)), "") {
		spy.Pool = pool
		spy.mergeValues(i.pools.byName[pool].values)
		spy.renderAll(roots[0])
	}
	return found
}

// renderAll renders each template at or below a node of the definition.
func (i *Instance) renderAll(n *yaml.Node) {
	if from := node.Get(n, "source"); node.IsMap(from) && node.Text(n, "type") != Binary && node.Text(n, "type") != Credential {
		var c Content
		c.Source.Path, c.Source.Cert = node.Text(from, "path"), node.Text(from, "cert")
		i.Content(&c)
	}
	i.Text(api.Origin{}, n.Value)
	for _, child := range n.Content {
		i.renderAll(child)
	}
}
