package api

import (
	"maps"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/tmpl"
)

// Preview is the state of a branch's environment. It has no gates and no
// history, so nothing that runs in it can count toward a promotion.
type Preview struct {
	// Head is the branch, at the latest commit whose images were found.
	Head Version `yaml:"head" is:"required"`
	// Base names the environment of which the preview is a copy.
	Base string `yaml:"base" is:"required"`
	// Releases has the versions that were built from the branch, by reference. Of every other artifact,
	// the preview runs what Base runs.
	Releases map[string]*Release `yaml:"releases,omitempty"`
	// Since is when the preview got these releases.
	Since time.Time `yaml:"since,omitempty"`
	// Result is what was last observed of these releases, or "". Reason explains a result that is not Healthy.
	Result Result `yaml:"result,omitempty"`
	Reason string `yaml:"reason,omitempty"`
}

// RuleFor returns the first rule that gives a branch a preview of the environment named base, or nil.
func (c *DeliveryConfig) RuleFor(base, branch string) *PreviewRule {
	if e := c.Environment(base); e == nil || e.Retired || e.PreviewOf != nil {
		return nil
	}
	return find(c.PreviewEnvironments, func(p *PreviewRule) bool { return p.BaseEnvironment == base && p.Matches(branch) })
}

// previews returns an environment for each of the lock's previews that a rule still asks for.
func (c *DeliveryConfig) previews(lock *DeliveryLock, f *Findings) []*Environment {
	var environments []*Environment
	for _, name := range slices.Sorted(maps.Keys(lock.Previews)) {
		state := lock.Previews[name]
		rule := c.RuleFor(state.Base, state.Head.Tag)
		if rule != nil && rule.EnvironmentName(state.Head.Tag) == name && c.Environment(name) == nil {
			environments = append(environments, rule.copyOfBase(c, state.Head, f))
		}
	}
	return environments
}

// copyOfBase returns the environment of one branch.
func (p *PreviewRule) copyOfBase(c *DeliveryConfig, head Version, f *Findings) *Environment {
	base := c.Environment(p.BaseEnvironment)
	e := &Environment{
		Origin: p.Origin, Name: p.EnvironmentName(head.Tag), Namespace: p.namespace(c, head.Tag), PreviewOf: base,
		Locations: base.Locations, Accounts: base.Accounts, Timeout: base.Timeout, Patches: base.Patches, PreDeploy: base.PreDeploy,
		Values: node.Merge(base.Values, p.renderValues(c, head, f)), Notifications: p.Notifications, Required: base.Required, Artifacts: base.Required,
		// A plugin is installed once per cluster, and the base environment already installs it.
		Resources: slices.DeleteFunc(slices.Clone(base.Resources), func(r *Resource) bool { return r.Kind == ResourcePlugin }),
	}
	for _, j := range p.VerifyWith {
		j = new(*j)
		j.Accounts = base.WorkloadAccounts()
		e.VerifyWith = append(e.VerifyWith, j)
	}
	return e
}

// renderValues returns a copy of the rule's values, with their templates rendered for a branch.
func (p *PreviewRule) renderValues(c *DeliveryConfig, head Version, f *Findings) *yaml.Node {
	values := node.Merge(p.Values)
	node.WalkScalars(values, func(path []string, scalar *yaml.Node, isKey bool) {
		if isKey || !strings.Contains(scalar.Value, "{{") {
			return
		}
		var value any
		template, err := tmpl.Parse(scalar.Value, tmpl.Options{})
		if err == nil {
			value, err = template.Value(p.templateData(c, head))
		}
		if err != nil {
			f.Errorf(p.Origin.At("values").At(path...), "%v", err)
		}
		*scalar = *node.From(value)
	})
	return values
}
