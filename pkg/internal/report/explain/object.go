package explain

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Object finds an object among the rendered units, and says which files, values and patches made it.
func Object(units []*krm.Unit, want kube.ID, q Question) (string, error) {
	matching, err := findObject(units, want, q)
	var parts []string
	for _, f := range matching {
		t := &tracer{unitObject: f, display: q.Display, environment: f.unit.Config.Environment(f.Place.Environment)}
		t.trace()
		parts = append(parts, t.String())
	}
	return strings.Join(parts, "\n"), err
}

// tracer writes the answer about one object.
type tracer struct {
	printer
	unitObject
	display     func(string) string
	environment *api.Environment
}

func (t *tracer) position(at api.Origin) string {
	at.File = t.display(at.File)
	return at.Position()
}

var withheldReasons = map[krm.Withheld]string{
	krm.Waiting: "it waits for the first version of an artifact",
	krm.Retired: "it is retired",
	krm.NotDue:  "it is not due to run",
}

func (t *tracer) trace() {
	t.linef(0, "%s in %s/%s, account %s", formatID(t.id), t.Place.Config, t.Place.Environment, t.Place.Account)
	if t.Withheld != "" {
		t.linef(1, "left out of the output: %s", cmp.Or(withheldReasons[t.Withheld], string(t.Withheld)))
	} else {
		t.linef(1, "written to %s", t.Path)
	}
	jobs := t.environment.Jobs()
	job := slices.IndexFunc(jobs, func(j *api.Job) bool {
		return j.Origin.File == t.Origin.File && strings.HasPrefix(t.Origin.Field+".", j.Origin.Field+".")
	})
	switch {
	case t.Resource != nil:
		t.printResource(t.Resource)
	case t.Path == layout.ClusterFile(t.Place):
		t.linef(1, "made by emit for the environment at %s", t.position(t.environment.Origin))
		t.printArtifacts(t.environment.Required)
	case job >= 0:
		t.linef(1, "made by verify from the %s entry at %s", jobs[job].Type, t.position(jobs[job].Origin))
		t.printArtifacts(t.environment.Required) // all these versions go into the Job's name
	default:
		t.linef(1, "made by overlay for the environment at %s", t.position(t.Origin))
	}
	for _, p := range t.Patches {
		t.linef(1, "patched by %s, which changed %s", t.position(p.Origin), cmp.Or(strings.Join(p.Changed, ", "), "nothing"))
	}
}

func (t *tracer) printResource(r *api.Resource) {
	sources := t.sources()
	functions := []string{r.Owner()}
	for _, n := range sources {
		if next := kube.FunctionFor(n); next != "" && !slices.Contains(functions, next) {
			functions = append(functions, next)
		}
	}
	t.linef(1, "made by %s from the %s entry at %s", strings.Join(functions, ", then "), r.Kind, t.position(r.Origin))
	if t.Origin.Position() != r.Origin.Position() {
		t.linef(1, "its source is %s", t.position(t.Origin))
	}
	t.printArtifacts(t.usedArtifacts(sources))
	secrets := t.findSecrets()
	t.printValues(sources, secrets)
	t.printVariables(secrets)
	t.printPluginValues(secrets)
}

// sources returns the YAML that people wrote for the object, with its templates not yet filled in.
// For a package, that is the document that the object came from, or else the whole file.
func (f unitObject) sources() []*yaml.Node {
	r := f.Resource
	if r.Kind != api.ResourcePackage {
		spec := r.Origin.At("spec")
		return []*yaml.Node{r.Spec.Template, spec.At("name").Written(), spec.At("namespace").Written(), r.Spec.Config, r.Spec.Identity, r.Spec.Values, r.Spec.NodePools}
	}
	var inFile, matching []*yaml.Node
	for _, m := range r.Manifests {
		if m.Origin.File != f.Origin.File {
			continue
		}
		inFile = append(inFile, m.Node)
		id := kube.Identify(m.Node)
		switch {
		case m.Origin.Line > 0 && m.Origin.Line <= f.Origin.Line:
			matching = []*yaml.Node{m.Node} // the last document that starts at or before the object's line wins
		case m.Origin.Line == 0 && id.Kind == f.id.Kind && (id.Name == f.id.Name || strings.Contains(id.Name, "{{")):
			matching = append(matching, m.Node) // a snapshot has no line numbers, so go by kind and name
		}
	}
	if matching == nil {
		matching = inFile
	}
	return append(matching, r.Origin.At("spec", "variables").Written())
}

// usedArtifacts returns the artifacts that the resource needs. For a package, it leaves out
// the artifacts that only the package's other documents refer to.
func (t *tracer) usedArtifacts(sources []*yaml.Node) []*api.Artifact {
	named, all := templateKeys(t.Resource, sources, "Artifacts")
	for _, n := range sources {
		node.Walk(n, func(key string, value *yaml.Node) {
			if key == "image" {
				named = append(named, node.Text(value))
			}
		})
	}
	return slices.DeleteFunc(slices.Clone(t.Resource.Needs), func(a *api.Artifact) bool {
		return t.Resource.Kind == api.ResourcePackage && a.Type != api.ConfigArtifact && !all && !slices.Contains(named, a.Reference)
	})
}

func (t *tracer) printArtifacts(list []*api.Artifact) {
	for _, a := range list {
		release := t.unit.Lock.Current(t.environment.Name, a.Reference)
		switch {
		case release == nil:
			t.linef(1, "artifact %s has no version here yet", a.Reference)
		case a.Type != api.ConfigArtifact:
			t.linef(1, "artifact %s is %s, from %s", a.Reference, release.Version, urls.RedactText(release.Repository))
		case t.oldSnapshot() != nil:
			t.linef(1, "shared resources and values are those of snapshot %s in the lock; the files have changed since", release.Version.Tag)
		default:
			t.linef(1, "shared resources and values are those of snapshot %s, which is what the files say now", release.Version.Tag)
		}
	}
}

// oldSnapshot returns the config's snapshot that the environment runs if the files have changed since, or else nil.
func (t *tracer) oldSnapshot() *api.Release {
	release := t.unit.Lock.Current(t.environment.Name, api.ConfigArtifact)
	latest, err := t.unit.Config.Snapshot()
	if release == nil || err != nil || latest == nil || latest.Version == release.Version {
		return nil
	}
	return release
}
