package schema

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Definition is a CustomResourceDefinition. Its schemas are compiled when first asked for.
type Definition struct {
	Group, Kind string
	// Served are the versions that objects may have.
	Served  []string
	schemas map[string]func() *Schema
}

// Schema returns the schema of a served version, or nil if it cannot be read: the
// server then refuses the definition itself.
func (d *Definition) Schema(version string) *Schema { return d.schemas[version]() }

// Compiler compiles each distinct schema once, however many copies of a
// definition it is given. The zero Compiler is ready, and safe for concurrent use.
type Compiler struct {
	byContent concurrency.Memo[string, *Schema]
}

// Define reads a CustomResourceDefinition, which must not change afterwards.
func (c *Compiler) Define(crd *yaml.Node) *Definition {
	d := &Definition{Group: node.Text(crd, "spec", "group"), Kind: node.Text(crd, "spec", "names", "kind"), schemas: map[string]func() *Schema{}}
	for _, version := range node.Items(node.Get(crd, "spec", "versions")) {
		if node.Text(version, "served") != "true" {
			continue
		}
		name := node.Text(version, "name")
		d.Served = append(d.Served, name)
		d.schemas[name] = sync.OnceValue(func() *Schema {
			s, err := c.byContent.Do(context.Background(), node.Hash(version), func() (*Schema, error) { return compileVersion(version) })
			if err != nil {
				return nil
			}
			return s
		})
	}
	return d
}

func compileVersion(version *yaml.Node) (*Schema, error) {
	root, ok := node.Value(node.Get(version, "schema", "openAPIV3Schema")).(map[string]any)
	if !ok {
		return nil, errors.New("there is no schema")
	}
	root["statusSubresource"] = node.IsMap(node.Get(version, "subresources", "status"))
	text, err := json.Marshal(root)
	if err != nil {
		return nil, err
	}
	return compile(text, true)
}
