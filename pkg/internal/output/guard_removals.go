package output

import (
	"path"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/model/record"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// precious holds the kinds whose deletion loses data, or takes other objects with it.
var precious = []kube.ID{
	{Kind: "Namespace"},
	{Kind: "PersistentVolumeClaim"},
	{Group: "apps", Kind: "StatefulSet"},
	{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"},
	{Group: kube.GroupHelm, Kind: "HelmRelease"},
	{Group: kube.GroupKustomize, Kind: "Kustomization"},
}

// allowed reports whether the user has let something vanish under any of its names.
func (p *planner) allowed(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.ContainsFunc(p.scope.AllowRemoval, func(given string) bool { return strings.EqualFold(given, name) })
	})
}

// originOf returns the closest thing in the source to a file that has left it.
func (p *planner) originOf(f *File) api.Origin {
	u := p.units[f.Place.Config]
	if u == nil {
		return api.Origin{File: f.header.File}
	}
	if environment := u.Config.Environment(f.Place.Environment); environment != nil {
		return environment.Origin
	}
	return u.Config.Origin
}

func (p *planner) guardRemovals() {
	for _, file := range p.differing {
		f := p.old[file]
		if f == nil {
			continue
		}
		// Two places can have one file and one Kustomization, as shop-eu/prod and shop/eu-prod do.
		before, wasDeployed := f.deployRecord()
		after, isDeployed := p.fresh[file].deployRecord()
		if wasDeployed && before.Place != after.Place {
			p.guardPlace(f, before, isDeployed)
		}
		switch {
		case p.fresh[file] != nil:
		case layout.IsStandalone(file):
			p.Findings.Notef(api.Origin{File: f.header.File}, "removing %s", file)
		case p.wouldBePruned(f):
			p.guardObject(f)
		}
	}
}

// wouldBePruned reports whether Flux deletes an object whose file leaves the output. It does so only
// while the object's Kustomization stays: one that is removed leaves its objects in the cluster.
// A preview's objects are meant to come and go, so they do not count.
func (p *planner) wouldBePruned(f *File) bool {
	if !f.IsObject() || f.Place.Stage != krm.Deploy {
		return false
	}
	kustomization, stays := p.fresh[layout.ClusterFile(f.Place)].deployRecord()
	stillApplied := p.fresh[path.Join(layout.Folder(kustomization.Place), path.Base(f.Path))] != nil
	return stays && !kustomization.Preview && (kustomization.Place == f.Place || !stillApplied)
}

// guardPlace refuses a config, environment or account that vanishes unannounced.
// hasSuccessor says that another place takes over its Kustomization.
func (p *planner) guardPlace(f *File, before record.Record, hasSuccessor bool) {
	place := f.Place
	inConfig := place.Config + "/" + place.Environment
	what, toRetire := "account "+place.Account+" of "+inConfig, "the resources that run there"
	// The first of these is the one that a refusal suggests.
	names := []string{inConfig + "/" + place.Account, place.Account, place.Environment + "/" + place.Account}
	if u := p.units[place.Config]; u == nil {
		what, toRetire = "config "+place.Config, "it"
		names = []string{place.Config, place.Environment, inConfig}
	} else if u.Config.Environment(place.Environment) == nil {
		what, toRetire = "environment "+inConfig, "it"
		names = []string{inConfig, place.Environment}
	}
	otherTree := ""
	if p.treeName == api.DefaultPlatform().Name && p.units[place.Config] == nil {
		otherTree = "if it is from another source tree, give each tree a Platform with a name of its own; "
	}
	allowed := p.allowed(append(names, layout.KustomizationName(before.Place))...)
	switch {
	case before.Preview:
		p.Findings.Notef(p.originOf(f), "removing the preview %s, with its namespace", inConfig)
	case before.Retired:
		p.Findings.Notef(p.originOf(f), "removing the retired %s", what)
	case allowed && hasSuccessor:
		successor := p.fresh[f.Path].Place
		p.Findings.Notef(p.originOf(f), "removing the %s; %s/%s takes over its Kustomization, and the objects that both have", what, successor.Config, successor.Environment)
	case allowed:
		p.Findings.Notef(p.originOf(f), "removing the %s; its objects stay in the cluster", what)
	default:
		p.refuse(place.Config, p.originOf(f),
			"the %s is in the output, and no longer in the source tree %s; %sto delete what it runs, put it back with retired: true on %s and publish that first; to leave that running, as after a rename, %s",
			what, p.treeName, otherTree, toRetire, p.scope.HowToAllow(names[0]))
	}
}

// guardObject judges an object that Flux would prune.
func (p *planner) guardObject(f *File) {
	name := path.Base(f.Path)
	object := f.object(name)
	if object == nil {
		p.Findings.Notef(p.originOf(f), "removing %s", f.Path)
		return
	}
	id, place := kube.Identify(object), f.Place
	where := place.Environment + " (" + place.Account + ")"
	allowed := p.allowed(id.String(), id.Kind+"/"+id.Name, id.Name)
	isKept := kube.Annotation(object, kube.AnnotationPrune) == "disabled"
	// After a rename, the place that has the Kustomization now is not the one that the file was in.
	owner := p.fresh[layout.ClusterFile(place)]
	kustomization, _ := owner.deployRecord()
	withheld := owner.unit.withheld[path.Join(layout.Folder(kustomization.Place), name)]
	retired := owner.unit.Config.Environment(owner.Place.Environment).Retired || withheld != nil && withheld.Withheld == krm.Retired
	holders := p.holders[slot{place.Account, name}]
	var tenant *File
	if id.Is("", "Namespace") && !isKept && !allowed {
		tenant = p.tenant(place, id.Name)
	}
	switch {
	case withheld != nil && withheld.Withheld == krm.Waiting:
		p.refuse(owner.Place.Config, withheld.Origin,
			"%s is in the output for %s, but now waits for an artifact's first version, and Flux would prune it; restore the lock from git, or give the artifact a version with keelson pin", id, where)
	case isKept && len(holders) > 0:
		p.Findings.Notef(p.originOf(f), "removing %s from %s; it stays in the cluster, as part of %s", id, where, holders[0].describe())
	case len(holders) > 0 && !allowed && kube.FullyCoveredByMAC(object):
		p.refuse(owner.Place.Config, p.originOf(f),
			"%s is also part of %s, and Flux could delete it when it leaves %s; first give it the annotation %s: disabled with sops edit, and publish that; or, to risk the deletion, %s",
			id, holders[0].describe(), layout.Folder(place), kube.AnnotationPrune, p.scope.HowToAllow(id.String()))
	case len(holders) > 0 && !allowed:
		// Flux reads the mark from the live object, so it must get there a commit earlier.
		p.refuse(owner.Place.Config, p.originOf(f),
			"%s moves from %s/%s to %s, and Flux could delete it in between; keep it the same in both places for one publish of both, and remove it here once Flux has applied that; or, to risk the deletion, %s",
			id, place.Config, place.Environment, holders[0].describe(), p.scope.HowToAllow(id.String()))
	case tenant != nil:
		p.refuse(owner.Place.Config, p.originOf(f),
			"deleting %s would also delete %s, which is not this environment's; add the Namespace there too and publish that first, or %s",
			id, tenant.Path, p.scope.HowToAllow(id.String()))
	case !retired && !allowed && slices.Contains(precious, kube.ID{Group: id.Group, Kind: id.Kind}):
		p.refuse(owner.Place.Config, p.originOf(f),
			"%s is in the output for %s, and no longer in the source, so Flux would delete it; if that is meant, put it back with retired: true, or %s",
			id, where, p.scope.HowToAllow(id.String()))
	case isKept:
		p.Findings.Notef(p.originOf(f), "removing %s from %s; it is marked not to be pruned, so delete it from the cluster yourself", id, where)
	default:
		p.Findings.Notef(p.originOf(f), "removing %s from %s", id, where)
	}
}

// tenant returns a file of another environment or config whose object is in a namespace, or nil.
func (p *planner) tenant(owner krm.Place, namespace string) *File {
	for _, f := range slices.Concat(p.Files, p.kept) {
		if f.IsObject() && f.Place.Account == owner.Account && layout.ClusterFile(f.Place) != layout.ClusterFile(owner) &&
			strings.Contains(f.objectNames[0], "_"+namespace+"_") {
			return f
		}
	}
	return nil
}
