package validate

import (
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/fn/validate/internal/schema"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

type definedKind struct{ group, kind string }

// treeSchemas has the CRDs of a source tree, for all its units.
type treeSchemas struct {
	compiler    schema.Compiler
	indexed     sync.Once
	definitions map[definedKind][]*schema.Definition
}

// trees has a *treeSchemas for each Shared, for as long as that lives.
var trees sync.Map

func treeOf(shared *krm.Shared) *treeSchemas {
	key := weak.Make(shared)
	entry, known := trees.LoadOrStore(key, new(treeSchemas))
	if !known {
		runtime.AddCleanup(shared, trees.Delete, any(key))
	}
	tree := entry.(*treeSchemas)
	tree.indexed.Do(func() {
		tree.definitions = map[definedKind][]*schema.Definition{}
		for _, crd := range shared.CRDs {
			d := tree.compiler.Define(crd)
			tree.definitions[definedKind{d.Group, d.Kind}] = append(tree.definitions[definedKind{d.Group, d.Kind}], d)
		}
	})
	return tree
}

// schemas finds the schemas for the objects of one unit.
type schemas struct {
	tree  *treeSchemas
	own   map[string][]*schema.Definition // by account
	noted []string
}

func newSchemas(u *krm.Unit) *schemas {
	s := &schemas{tree: treeOf(u.Shared), own: map[string][]*schema.Definition{}}
	for _, o := range u.Objects {
		if o.Withheld == krm.Retired || node.Text(o.Node, "kind") != "CustomResourceDefinition" || node.Text(o.Node, "apiVersion") != "apiextensions.k8s.io/v1" {
			continue
		}
		crd := o.Node
		if u.Config == nil { // a host's own objects come as they were written
			root, err := node.Expand(crd)
			if err != nil {
				continue // Run reports it.
			}
			crd = node.Canonical(root)
		}
		s.own[o.Place.Account] = append(s.own[o.Place.Account], s.tree.compiler.Define(crd))
	}
	return s
}

// definitions returns the CRDs that an object's cluster may have for it.
func (s *schemas) definitions(c *check) []*schema.Definition {
	var own []*schema.Definition
	for _, d := range s.own[c.object.Place.Account] {
		if d.Group == c.id.Group && d.Kind == c.id.Kind {
			own = append(own, d)
		}
	}
	if own != nil {
		return own
	}
	return s.tree.definitions[definedKind{c.id.Group, c.id.Kind}]
}

// schema checks the object's fields against the schema of its kind.
func (c *check) schema(s *schemas) {
	apiVersion := node.Text(c.object.Node, "apiVersion")
	var faults []schema.Fault
	known := true
	if definitions := s.definitions(c); definitions != nil {
		faults, known = c.customFaults(definitions, apiVersion)
	} else if embedded := schema.Embedded(apiVersion, c.id.Kind); embedded != nil {
		faults = embedded.Check(c.object.Node)
	} else {
		known = false
		// A version that Kubernetes once had is no slip.
		if name := apiVersion + " " + c.id.Kind; !slices.Contains(s.noted, name) && removals[apiVersion] == nil {
			if field, message := schema.Misspelt(apiVersion, c.id.Kind); field != "" {
				faults, known = []schema.Fault{{Rule: api.RuleValue, Path: []string{field}, Message: message}}, true
			}
		}
	}
	if name := apiVersion + " " + c.id.Kind; !known && !slices.Contains(s.noted, name) {
		s.noted = append(s.noted, name)
		c.unit.Notef(api.Origin{}, "the fields of %s (%s) are not checked, as the source tree has no usable CustomResourceDefinition for it", c.id.Kind, apiVersion)
	}
	for _, f := range faults {
		if f.Accepted {
			c.warnf(f.Rule, f.Path, "%s", f.Message)
		} else {
			c.errorf(f.Rule, f.Path, "%s", f.Message)
		}
	}
}

// customFaults lets an object pass if any definition does: a tree may have
// several releases of one, for different clusters.
func (c *check) customFaults(definitions []*schema.Definition, apiVersion string) (fewest []schema.Fault, known bool) {
	_, version := schema.Split(apiVersion)
	var served []string
	for _, d := range definitions {
		if served = append(served, d.Served...); !slices.Contains(d.Served, version) {
			continue
		}
		s := d.Schema(version)
		if s == nil {
			return nil, false
		}
		faults := s.Check(c.object.Node)
		if len(faults) == 0 {
			return nil, true
		}
		if fewest == nil || len(faults) < len(fewest) {
			fewest = faults
		}
	}
	if fewest == nil {
		message := "its CustomResourceDefinition does not serve " + version + "; " + names.Choices(version, names.Set(served))
		fewest = []schema.Fault{{Rule: api.RuleValue, Path: []string{"apiVersion"}, Message: message}}
	}
	return fewest, true
}
