package api

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Reach limits a resource or check at the top of a config to some environments, by name. At most one
// of Only and Except is given. With neither, the entry goes to every environment.
type Reach struct {
	Only   []string `yaml:"only"`
	Except []string `yaml:"except"`
}

func (r Reach) includes(environment string) bool {
	return (r.Only == nil || slices.Contains(r.Only, environment)) && !slices.Contains(r.Except, environment)
}

// check validates only and except. They are allowed only if the entry is topLevel, outside any environment.
func (r Reach) check(c *DeliveryConfig, f *Findings, at Origin, topLevel bool) {
	for field, list := range map[string][]string{"only": r.Only, "except": r.Except} {
		given := node.Get(at.node, field) != nil
		switch {
		case given && !topLevel:
			f.Errorf(at.At(field), "%s is for entries at the top of the config; move the entry there, or remove this", field)
		case given && field == "only" && len(list) == 0:
			f.Errorf(at.At(field), "only names no environment; name one, or remove the entry")
		}
		for i, name := range list {
			if c.Environment(name) == nil {
				c.reportNoEnvironment(f, at.At(field).Item(i), name)
			}
		}
	}
	if r.Only != nil && r.Except != nil {
		f.Errorf(at, "give only or except, not both")
	}
}

// Shared is the part of a config that every environment gets. With promoteConfig it has versions,
// which are promoted like those of an artifact.
type Shared struct {
	Resources []*Resource `yaml:"resources"`
	Values    *yaml.Node  `yaml:"values"`
}

func (s *Shared) check(c *DeliveryConfig, at Origin, files Files, f *Findings) {
	checkMapping(f, at.At("values"), s.Values)
	for _, r := range s.Resources {
		r.check(c, files, f)
		r.Needs = sortedArtifacts(append(r.Needs, c.configArtifact()))
	}
}

func checkMapping(f *Findings, at Origin, n *yaml.Node) {
	if n != nil && !node.IsMap(n) {
		f.Errorf(at, "this must be %s, not %s", nodeKindNames[yaml.MappingNode], nodeKindNames[n.Kind])
	}
}

// compose returns a copy of the environment with the shared part and the config's own Jobs added, and
// works out its accounts and artifacts. It starts from the environment as it was written, so it can be
// called again with the shared part of another snapshot.
func (e *Environment) compose(c *DeliveryConfig, shared *Shared, f *Findings) *Environment {
	written := e
	if e.written != nil {
		written = e.written
	}
	e = new(*written)
	e.written = written
	e.Values = node.Merge(shared.Values, written.Values)
	e.Resources = nil
	e.Accounts = slices.Clone(e.Locations.Accounts)
	for _, r := range slices.Concat(shared.Resources, written.Resources) {
		if !r.includes(e.Name) || r.Spec.Metadata == nil {
			continue
		}
		r = new(*r)
		if len(r.Spec.Locations.Accounts) == 0 {
			r.Spec.Locations = e.Locations
		}
		if len(r.Spec.Locations.Accounts) == 0 && r.Owner() != "" {
			f.Errorf(r.Origin.At("spec", "locations"), "the resource has nowhere to run; give it or the environment %s locations.account", e.Name)
		}
		e.Resources = append(e.Resources, r)
		e.Accounts = append(e.Accounts, r.Spec.Locations.Accounts...)
		if !r.Retired {
			e.Required = append(e.Required, r.Needs...)
		}
	}
	slices.Sort(e.Accounts)
	e.Accounts = slices.Compact(e.Accounts)
	e.PreDeploy = e.placeJobs(f, c.PreDeploy, written.PreDeploy)
	e.VerifyWith = e.placeJobs(f, c.VerifyWith, written.VerifyWith)
	// If the environment has checks but its resources use no artifact, the checks test all of the config's artifacts.
	if !slices.ContainsFunc(e.Required, (*Artifact).isExternal) && len(e.Jobs()) > 0 {
		e.Required = slices.Clone(c.Artifacts)
	}
	for _, r := range e.Resources {
		e.VerifyWith = append(e.VerifyWith, r.pluginJobs()...)
	}
	for _, j := range e.Jobs() {
		e.Required = append(e.Required, j.Images...)
	}
	e.Required = sortedArtifacts(append(e.Required, c.configArtifact()))
	e.Artifacts = e.Required
	for _, j := range e.PreDeploy {
		// Flux orders Kustomizations only within a cluster.
		if j.Account != "" && slices.ContainsFunc(e.WorkloadAccounts(), func(account string) bool { return account != j.Account }) {
			f.Errorf(j.Origin.At("account"), "a Job in %s cannot hold back the workloads in other accounts; leave account out, or make %s an environment of its own that this one depends on", j.Account, j.Account)
		}
	}
	return e
}

// maxObjects limits the objects of one config. An object counts once for each environment and account
// that gets it.
const maxObjects = 50_000

// Fits reports whether a number of objects is within the limit for one config, and adds an error if it is not.
func (c *DeliveryConfig) Fits(objects int, f *Findings) bool {
	if objects > maxObjects {
		f.Errorf(c.Origin, "this config has more than the limit of %d objects in all its environments and accounts; split it", maxObjects)
	}
	return objects <= maxObjects
}

// minObjects estimates the environment's objects from below, so that a huge config is refused before
// it is rendered.
func (e *Environment) minObjects() (count int) {
	for _, r := range e.Resources {
		count += max(1, len(r.Manifests)) * len(r.Spec.Locations.Accounts)
	}
	return count
}

// placeJobs returns copies of the Jobs that reach the environment, with their Accounts set.
func (e *Environment) placeJobs(f *Findings, ofConfig, ofEnvironment []*Job) []*Job {
	var jobs []*Job
	for _, j := range slices.Concat(ofConfig, ofEnvironment) {
		unreadable := j.Type == "" || j.Type == kube.CheckJob && j.Manifest == nil // the decoder has reported it
		if !j.includes(e.Name) || unreadable {
			continue
		}
		j = new(*j)
		j.Accounts = e.Accounts
		if j.Account != "" {
			j.Accounts = []string{j.Account}
		}
		if len(j.Accounts) == 0 {
			f.Errorf(j.Origin.At("account"), "the Job has nowhere to run; give it an account, or the environment %s locations", e.Name)
		}
		jobs = append(jobs, j)
	}
	return jobs
}
