// Package patch applies strategic merge and JSON 6902 patches, spelled as in
// kustomize. It works on YAML nodes, so comments, key order and the meaning of
// values survive. A Patch never changes, and may be shared between goroutines.
package patch

import (
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Patch is one document of a patch's text.
type Patch struct {
	selector *selector
	// change may modify its argument, and returns nil to delete the object.
	change func(object *yaml.Node) (*yaml.Node, error)
}

// Parse returns one Patch for each document of text. Without a target, a strategic
// merge patch selects the object that it names.
func Parse(text string, target *Target) ([]*Patch, error) {
	documents, err := node.Parse([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("in the patch, %w", err)
	}
	if len(documents) == 0 {
		return nil, errors.New("this patch is empty; fill it in, or remove it")
	}
	var targetSelector *selector
	if target != nil {
		if targetSelector, err = target.selector(); err != nil {
			return nil, err
		}
	}
	patches := make([]*Patch, len(documents))
	for i, document := range documents {
		if document, err = node.Expand(document); err != nil {
			return nil, fmt.Errorf("in the patch, %w", err)
		}
		// Drop the patch's line numbers, which would be taken for lines of the patched object's file.
		patches[i], err = parseDocument(node.WithoutLines(node.Canonical(document)), targetSelector)
		if err != nil && len(documents) > 1 {
			err = fmt.Errorf("document %d: %w", i+1, err)
		}
		if err != nil {
			return nil, err
		}
	}
	return patches, nil
}

func parseDocument(document *yaml.Node, targetSelector *selector) (p *Patch, err error) {
	p = &Patch{selector: targetSelector}
	switch {
	case node.IsSeq(document):
		if targetSelector == nil {
			return nil, errors.New("a JSON 6902 patch does not say what it applies to; add a target")
		}
		var list operations
		list, err = parseOperations(document)
		p.change = list.apply
	case !node.IsMap(document):
		err = errors.New("a patch is part of an object, or a list of JSON 6902 operations; to name a file, use path")
	case node.Get(document, "op") != nil && node.Get(document, "path") != nil:
		err = errors.New(`JSON 6902 operations form a list; put "- " before op`)
	default:
		if targetSelector == nil {
			if p.selector, err = selectNamed(document); err != nil {
				return nil, err
			}
		}
		err = checkDirectives(document)
		p.change = func(object *yaml.Node) (*yaml.Node, error) { return mergeObject(object, document) }
	}
	return p, err
}

// String says what the patch selects.
func (p *Patch) String() string { return p.selector.description }

// Apply returns a patched copy of the object, or nil if the patch deletes it. An
// object that the patch does not select is returned as it is, with matched false.
func (p *Patch) Apply(object *yaml.Node) (result *yaml.Node, matched bool, err error) {
	if !p.selector.matches(object) {
		return object, false, nil
	}
	result, err = p.change(node.Copy(object))
	return result, true, err
}

// keepComments gives replacement the comments of the old value, unless it has its own.
func keepComments(old, replacement *yaml.Node) *yaml.Node {
	if old == nil {
		return replacement
	}
	if replacement.HeadComment == "" {
		replacement.HeadComment = old.HeadComment
	}
	if replacement.LineComment == "" && replacement.Kind == yaml.ScalarNode && replacement.Style&yaml.LiteralStyle == 0 {
		replacement.LineComment = old.LineComment
	}
	return replacement
}
