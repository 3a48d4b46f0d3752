package overlay

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/versions"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// applyMirror points the images that Keelson has pinned at the account's mirror,
// and gives the mirror's pull secret to the pods that pull from it.
func applyMirror(u *krm.Unit, o *krm.Object, environment *api.Environment) {
	mirror := u.Shared.Platform.Account(o.Place.Account).Mirror
	if mirror.Registry == "" || o.Verbatim {
		return
	}
	images, _ := versions.PinnedImages(u.Lock, environment.Name, environment.Required...)
	var replacements []string
	for _, a := range environment.Required {
		if image := images[a.Reference]; image != "" {
			// A mirrored name may contain the original name. Replacing it by itself
			// keeps an image that is already mirrored from being mirrored twice.
			mirrored := mirror.Image(image)
			replacements = append(replacements, mirrored, mirrored, image, mirrored)
		}
	}
	replacer := strings.NewReplacer(replacements...)
	node.WalkScalars(o.Node, func(_ []string, scalar *yaml.Node, isKey bool) {
		if !isKey && strings.Contains(scalar.Value, "@") {
			scalar.Value = replacer.Replace(scalar.Value)
		}
	})
	pod := kube.PodSpec(o.Node)
	if slices.ContainsFunc(kube.Containers(pod), func(c *yaml.Node) bool { return mirror.Holds(node.Text(c, "image")) }) {
		kube.AddPullSecret(pod, mirror.PullSecret)
	}
}
