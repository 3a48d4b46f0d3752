package api

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// canonical is node.Canonical, except that a bare y or n in a FIAAS file stays a string: FIAAS reads
// those as text, where Kubernetes reads booleans. isFIAAS says that n is such a file. An Application
// object, also as an item of a List, is recognised without it.
func canonical(n *yaml.Node, isFIAAS bool) *yaml.Node {
	isFIAASFile := func(object *yaml.Node) bool { return kube.IsApplication(object) || isFIAAS && object == n }
	if !isFIAASFile(n) && !slices.ContainsFunc(node.Items(node.Get(n, "items")), isFIAASFile) {
		return node.Canonical(n)
	}
	n = node.Copy(n)
	for _, file := range append([]*yaml.Node{n}, node.Items(node.Get(n, "items"))...) {
		if !isFIAASFile(file) {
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

// ApplicationOrigin returns where an option of [Settings.Application] is written for an account: under
// that account if it sets the option, and otherwise on the Platform.
func (p *Platform) ApplicationOrigin(account, option string) Origin {
	if node.Get(p.Accounts[account].Application, option) != nil {
		return p.Origin.At("accounts", account, "application", option)
	}
	return p.Origin.At("application", option)
}
