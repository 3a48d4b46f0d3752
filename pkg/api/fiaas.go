package api

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// canonical is node.Canonical for what people wrote. FIAAS, unlike Kubernetes,
// reads a bare y or n as text, so in its files those stay text.
func canonical(n *yaml.Node, isFIAAS bool) *yaml.Node {
	isFile := func(object *yaml.Node) bool { return kube.IsApplication(object) || isFIAAS && object == n }
	if !isFile(n) && !slices.ContainsFunc(node.Items(node.Get(n, "items")), isFile) {
		return node.Canonical(n)
	}
	n = node.Copy(n)
	for _, file := range append([]*yaml.Node{n}, node.Items(node.Get(n, "items"))...) {
		if !isFile(file) {
			continue
		}
		node.WalkScalars(file, func(_ []string, scalar *yaml.Node, _ bool) {
			if v := scalar.Value; scalar.Style == 0 && (v == "y" || v == "Y" || v == "n" || v == "N") {
				scalar.Style = yaml.DoubleQuotedStyle
			}
		})
	}
	return node.Canonical(n)
}

// ApplicationOrigin returns where an account's application option is written.
func (p *Platform) ApplicationOrigin(account, option string) Origin {
	if node.Get(p.Accounts[account].Application, option) != nil {
		return p.Origin.At("accounts", account, "application", option)
	}
	return p.Origin.At("application", option)
}
