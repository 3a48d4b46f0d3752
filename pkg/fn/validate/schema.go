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

// treeSchemas has the CRDs of a source tree, for all its units.
type treeSchemas struct {
	compiler    schema.Compiler
	indexed     sync.Once
	definitions map[groupKind][]*schema.Definition
}

// schemasByTree maps a weak pointer to each krm.Shared to its *treeSchemas. An entry goes when its Shared is collected.
var schemasByTree sync.Map

func schemasOfTree(shared *krm.Shared) *treeSchemas {
	key := weak.Make(shared)
	entry, known := schemasByTree.LoadOrStore(key, new(treeSchemas))
	if !known {
		runtime.AddCleanup(shared, schemasByTree.Delete, any(key))
	}
	tree := entry.(*treeSchemas)
	tree.indexed.Do(func() {
		tree.definitions = map[groupKind][]*schema.Definition{}
		for _, crd := range shared.CRDs {
			d := tree.compiler.Define(crd)
			kind := groupKind{d.Group, d.Kind}
			tree.definitions[kind] = append(tree.definitions[kind], d)
		}
	})
	return tree
}

// unitSchemas finds the schemas for the objects of one unit.
type unitSchemas struct {
	tree *treeSchemas
	// deployed has the CRDs that the unit itself deploys, by account.
	deployed map[string][]*schema.Definition
	// unchecked has "APIVERSION KIND" for each kind that a note has already said is not checked.
	unchecked []string
}

func newUnitSchemas(u *krm.Unit) *unitSchemas {
	s := &unitSchemas{tree: schemasOfTree(u.Shared), deployed: map[string][]*schema.Definition{}}
	for _, o := range u.Objects {
		isCRD := node.Text(o.Node, "kind") == "CustomResourceDefinition" && node.Text(o.Node, "apiVersion") == "apiextensions.k8s.io/v1"
		if !isCRD || o.Withheld == krm.Retired {
			continue
		}
		crd := o.Node
		if u.Config == nil { // Standalone objects arrive as they were written.
			root, err := node.Expand(crd)
			if err != nil {
				continue // Run reports the error.
			}
			crd = node.Canonical(root)
		}
		s.deployed[o.Place.Account] = append(s.deployed[o.Place.Account], s.tree.compiler.Define(crd))
	}
	return s
}

// definitions returns the CRDs that the object's cluster may have for its kind: those that
// the unit deploys to the same account, or else those of the whole source tree.
func (s *unitSchemas) definitions(c *checker) []*schema.Definition {
	var deployed []*schema.Definition
	for _, d := range s.deployed[c.object.Place.Account] {
		if d.Group == c.id.Group && d.Kind == c.id.Kind {
			deployed = append(deployed, d)
		}
	}
	if deployed != nil {
		return deployed
	}
	return s.tree.definitions[groupKind{c.id.Group, c.id.Kind}]
}

// checkSchema checks the object's fields against the schema of its kind.
func (c *checker) checkSchema(s *unitSchemas) {
	apiVersion := node.Text(c.object.Node, "apiVersion")
	var faults []schema.Fault
	known := true
	if definitions := s.definitions(c); definitions != nil {
		faults, known = c.customFaults(definitions, apiVersion)
	} else if embedded := schema.Embedded(apiVersion, c.id.Kind); embedded != nil {
		faults = embedded.Check(c.object.Node)
	} else {
		known = false
		// An API version that Kubernetes once served is not a misspelling.
		if name := apiVersion + " " + c.id.Kind; !slices.Contains(s.unchecked, name) && removals[apiVersion] == nil {
			if field, message := schema.Misspelt(apiVersion, c.id.Kind); field != "" {
				faults = []schema.Fault{{Rule: api.RuleValue, Path: []string{field}, Message: message}}
				known = true
			}
		}
	}
	if name := apiVersion + " " + c.id.Kind; !known && !slices.Contains(s.unchecked, name) {
		s.unchecked = append(s.unchecked, name)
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

// customFaults checks a custom resource against each CRD, and returns the shortest list of faults: a source
// tree may hold several editions of a CRD, for different clusters. known is false if a schema cannot be read.
func (c *checker) customFaults(definitions []*schema.Definition, apiVersion string) (fewest []schema.Fault, known bool) {
	_, version := schema.SplitAPIVersion(apiVersion)
	var served []string
	for _, d := range definitions {
		served = append(served, d.Served...)
		if !slices.Contains(d.Served, version) {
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
		message := "its CustomResourceDefinition does not serve " + version + "; " + names.Suggest(version, names.SortedUnique(served))
		fewest = []schema.Fault{{Rule: api.RuleValue, Path: []string{"apiVersion"}, Message: message}}
	}
	return fewest, true
}
