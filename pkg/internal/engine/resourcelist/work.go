package resourcelist

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// annotationWork carries an Object's fields from one function to the next.
const annotationWork = "keelson.dev/work"

// Pack turns an object that has not been emitted yet into an item. Requests and withheld objects are
// wrapped as local config, so that nothing can mistake them for objects to apply.
func Pack(o *krm.Object, index int) (Item, error) {
	root := o.Node
	if o.Request != nil || o.Withheld != "" {
		kind := "Request"
		if o.Request == nil {
			kind = "Withheld"
		}
		root = node.Map("apiVersion", api.APIVersion, "kind", kind, "metadata", node.Map("name", names.Clean(o.Place.Config)+"-"+strconv.Itoa(index)))
		kube.SetAnnotation(root, api.AnnotationLocalConfig, "true")
		if o.Node != nil {
			node.Set(root, o.Node, "spec")
		}
	}
	fields, err := json.Marshal(o)
	kube.SetAnnotation(root, annotationWork, string(fields))
	return Placed(root, "work-in-progress/"+o.Place.Config+".yaml", index), err
}

// InProgress reports whether the item is one that Pack has made.
func (it Item) InProgress() bool { return kube.Annotation(it.Root, annotationWork) != "" }

// Unpack reverses Pack, and reports whether the item was work in progress.
func Unpack(it Item) (*krm.Object, bool, error) {
	fields := kube.Annotation(it.Root, annotationWork)
	if fields == "" {
		return nil, false, nil
	}
	o := &krm.Object{}
	root, err := node.Expand(it.Plain())
	if err == nil {
		err = json.Unmarshal([]byte(fields), o)
	}
	if err != nil {
		return nil, true, fmt.Errorf("a function in the pipeline has damaged %s: %w", kube.Identify(it.Root), err)
	}
	kube.DeleteMetadata(root, "annotations", annotationWork)
	if o.Withheld != "" {
		root = node.Get(root, "spec")
	}
	p := o.Place
	hasPlace := names.IsLabel(p.Config) && names.IsLabel(p.Environment) && names.IsLabel(p.Account) && names.IsLabel(string(p.Stage))
	hasContent := o.Request == nil && node.IsMap(root) || o.Request != nil && o.Request.Index >= 0
	if !hasPlace || !hasContent {
		return nil, true, fmt.Errorf("a function in the pipeline has damaged the annotation %s of %s; it must pass unchanged", annotationWork, kube.Identify(it.Root))
	}
	if o.Request == nil {
		o.Node = node.Canonical(root)
	}
	return o, true, nil
}
