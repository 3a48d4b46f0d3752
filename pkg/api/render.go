package api

import "sigs.k8s.io/kustomize/kyaml/yaml"

// Render is the functionConfig of a function that runs under kpt or kustomize.
type Render struct {
	// Path is a folder to read in place of the function's input.
	Path string `yaml:"path"`
	// Environment and Account, if given, limit the result to the objects of that environment and account.
	Environment string `yaml:"environment"`
	Account     string `yaml:"account"`
	// AllowRemoval names what this render may remove from the previous output, as the flag --allow-removal does.
	AllowRemoval []string `yaml:"allowRemoval"`
}

// ParseRender reads a Render. The result is never nil.
func ParseRender(file string, root *yaml.Node, findings *Findings) *Render {
	var wrapped envelope[Render]
	if at, ok := expandDocument(file, root, findings); ok {
		decoder{Findings: findings}.decode(at, &wrapped)
	}
	return &wrapped.Spec
}
