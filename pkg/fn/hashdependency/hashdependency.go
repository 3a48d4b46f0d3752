// Package hashdependency annotates objects with the hashes of those that they
// depend on, so that a workload rolls when its configuration changes.
package hashdependency

import (
	"context"
	"fmt"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Run writes the hashes that the unit's objects ask for. A unit without a config
// is a package of plain objects.
func Run(_ context.Context, u *krm.Unit) error {
	if u.Config == nil {
		return runStandalone(u)
	}
	runForConfig(u)
	return nil
}

// runForConfig makes one scope of each account of each environment, across its stages.
func runForConfig(u *krm.Unit) {
	scopes := map[krm.Place]*scope{}
	var ordered []*scope
	for _, o := range u.Objects {
		place := o.Place
		place.Stage = ""
		s := scopes[place]
		if s == nil {
			s = newScope(&u.Findings, fmt.Sprintf("the environment %s (account %s)", place.Environment, place.Account))
			s.inConfig = true
			s.hadErrors = u.Has(api.Error)
			scopes[place] = s
			ordered = append(ordered, s)
		}
		if o.Request == nil {
			s.add(&object{Object: o})
		} else if o.Request.Function == "overlay" {
			s.awaitsOverlay = true
		}
	}
	for _, s := range ordered {
		// Hashes taken before overlay has run would miss its changes. emit reports that overlay has not run.
		if s.awaitsOverlay {
			continue
		}
		for _, o := range s.writeAllHashes() {
			kube.SetAnnotation(o.Node, kube.AnnotationHashed, "true")
		}
	}
}

// runStandalone treats a package of plain objects as one scope. It works on copies
// with their aliases expanded, and leaves whatever it does not change as it was written.
func runStandalone(u *krm.Unit) error {
	if u.Shared != nil && u.Shared.Options["logLevel"] != "" {
		u.Warnf(api.Origin{File: "functionConfig"}.At("data", "logLevel"), "this has no effect, as all findings are shown; remove it")
	}
	s := newScope(&u.Findings, "this package")
	items := map[*object]*krm.Object{}
	for _, item := range u.Objects {
		expanded, err := node.Expand(item.Node)
		if err != nil {
			expanded = node.Copy(item.Node)
		}
		o := &object{Object: item.With(expanded), expandErr: err}
		o.Verbatim = kube.Encrypted(expanded)
		items[o] = item
		s.add(o)
	}
	for _, o := range s.writeAllHashes() {
		result, err := keepAliases(items[o].Node, o.Node)
		if err != nil {
			return err
		}
		items[o].Node = result
	}
	return nil
}
