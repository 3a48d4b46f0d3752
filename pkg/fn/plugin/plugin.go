// Package plugin turns k8s/plugin@v1 resources into their manifests, Helm
// releases and machine files.
package plugin

import (
	"context"
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/fn/plugin/internal/machines"
	"github.com/keelson-fn/keelson/pkg/internal/model/manifest"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Run answers the requests for plugins.
func Run(_ context.Context, u *krm.Unit) error {
	enabled := map[krm.Place][]*plugin.Instance{}
	u.AnswerResources("plugin", func(request *krm.Object, r *api.Resource) []*krm.Object {
		instances, known := enabled[request.Place]
		if !known {
			// A place's plugins are set up together, because they read each other's values and share the machine files.
			instances = plugin.Enabled(u, request.Place)
			enabled[request.Place] = instances
			u.Machines = append(u.Machines, machines.Render(running(instances))...)
		}
		index := slices.IndexFunc(instances, func(i *plugin.Instance) bool { return i.Resource == r })
		if index < 0 {
			return nil // Enabled has reported an error in this plugin
		}
		return objects(request, instances[index])
	})
	return nil
}

func objects(request *krm.Object, i *plugin.Instance) []*krm.Object {
	manifests, secrets, _ := i.Manifests()
	manifests = append(manifests, sealedSecrets(i, secrets, request.Withheld != "")...)
	var objects []*krm.Object
	for _, m := range append(manifests, releases(i)...) {
		o := request.With(m.Node)
		o.Origin = m.Origin
		manifest.CheckMetadata(i.Findings, o.Origin, o.Node)
		objects = append(objects, manifest.Objects(i.Findings, o)...)
	}
	return objects
}

// running leaves out the plugins that are retired.
func running(instances []*plugin.Instance) []*plugin.Instance {
	return slices.DeleteFunc(slices.Clone(instances), func(i *plugin.Instance) bool { return i.Resource.Retired })
}
