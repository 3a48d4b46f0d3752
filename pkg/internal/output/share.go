package output

import (
	"bytes"
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// share finds the objects that one account gets twice. Copies that agree are
// marked so that no owner's removal prunes them; any others are refused.
func (p *planner) share() error {
	p.holders = make(map[slot][]*File, len(p.Files))
	rendered := map[string]bool{}
	for _, f := range slices.Concat(p.Files, p.neighbours, p.kept) {
		for _, name := range f.objectNames {
			held := slot{f.Place.Account, name}
			if others := p.holders[held]; len(others) > 0 {
				others[0].hasCopies, f.hasCopies = true, true
			}
			p.holders[held] = append(p.holders[held], f)
		}
	}
	for _, f := range p.neighbours {
		rendered[f.Path] = true
	}
	// A neighbour's fresh render counts in place of its previous output. Otherwise
	// two configs could never change a shared object one run after the other.
	outdated := func(f *File) bool { return f.unit == nil && rendered[f.Path] && f.header.Tree == p.treeName }
	for _, f := range p.Files {
		if !f.hasCopies {
			continue
		}
		for _, name := range f.objectNames {
			copies := p.holders[slot{f.Place.Account, name}]
			if err := p.shareOne(f, name, slices.DeleteFunc(slices.Clone(copies), outdated)); err != nil {
				return err
			}
		}
	}
	p.Files = slices.CompactFunc(p.Files, func(a, b *File) bool { return a.Path == b.Path })
	return nil
}

// shareOne compares one object of a fresh file with its copies in the same account.
func (p *planner) shareOne(f *File, name string, copies []*File) error {
	var object *yaml.Node
	shared := false
	for _, other := range copies {
		// A previous file at the same path is for checkPaths to refuse.
		if other == f || other.Path == f.Path && (other.unit == nil || bytes.Equal(other.Data, f.Data)) {
			continue
		}
		// The copy for an environment's own preDeploy is marked not to be pruned already.
		// The copy in deploy stays unmarked, so that Flux can prune the object in the end.
		if other.Place.Stage == krm.Prepare && f.Place.Stage == krm.Deploy && layout.ClusterFile(other.Place) == layout.ClusterFile(f.Place) {
			continue
		}
		if object == nil {
			object = f.object(name)
		}
		otherObject := other.object(name)
		if otherObject == nil || kube.Identify(otherObject) != kube.Identify(object) && other.Path != f.Path {
			continue
		}
		exclusive := cmp.Or(f.exclusive, other.exclusive)
		agree := hashWithoutOwner(object) == hashWithoutOwner(otherObject)
		switch isNewcomer := other.unit != nil && p.previous[other.Path] == nil; {
		case agree && other.Path == f.Path && f.IsObject():
		case agree && exclusive == "":
			shared = true
		case p.old[f.Path] != nil && isNewcomer && other.Place.Config != f.Place.Config:
			// The one that was there first goes on; the newcomer gets the error.
		default:
			p.refuse(f.Place.Config, f.origin, "%s is rendered twice%s: by %s and by %s; %s",
				kube.Identify(object), forAccount(f.Place.Account), f.describe(), other.describe(),
				cmp.Or(exclusive, "give one another name or namespace, or make the two the same"))
		}
	}
	// In some encrypted objects the mark would break sops' integrity check. guardObject protects those instead.
	if !shared || kube.FullyCoveredByMAC(object) {
		return nil
	}
	kube.SetAnnotation(object, kube.AnnotationPrune, "disabled")
	return f.encode(object)
}

func forAccount(account string) string {
	if account == "" {
		return ""
	}
	return " for the account " + account
}

// hashWithoutOwner hashes an object without the marks that differ between the configs that share it.
func hashWithoutOwner(object *yaml.Node) string {
	object = node.Copy(object)
	kube.DeleteMetadata(object, "annotations", kube.AnnotationGeneratedBy, kube.AnnotationPrune)
	kube.DeleteMetadata(object, "labels", kube.LabelName)
	return node.Hash(object)
}
