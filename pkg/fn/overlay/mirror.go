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
// and gives the pods that pull from there its secret.
func applyMirror(u *krm.Unit, o *krm.Object, environment *api.Environment) {
	mirror := u.Shared.Platform.Account(o.Place.Account).Mirror
	if mirror.Registry == "" || o.Verbatim {
		return
	}
	images, _ := versions.Images(u.Lock, environment.Name, environment.Required...)
	var pairs []string
	for _, a := range environment.Required {
		if image := images[a.Reference]; image != "" {
			// The first pair keeps one that is mirrored already from matching the second.
			pairs = append(pairs, mirror.Image(image), mirror.Image(image), image, mirror.Image(image))
		}
	}
	replacer := strings.NewReplacer(pairs...)
	node.Scalars(o.Node, func(_ []string, scalar *yaml.Node, isKey bool) {
		if !isKey && strings.Contains(scalar.Value, "@") {
			scalar.Value = replacer.Replace(scalar.Value)
		}
	})
	pod := kube.PodSpec(o.Node)
	if slices.ContainsFunc(kube.Containers(pod), func(c *yaml.Node) bool { return mirror.Holds(node.Text(c, "image")) }) {
		kube.AddPullSecret(pod, mirror.PullSecret)
	}
}
