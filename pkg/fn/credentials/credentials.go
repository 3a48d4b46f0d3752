// Package credentials turns k8s/credential@v1 resources into Secrets that sops
// has sealed, or into ExternalSecrets. It needs no key, and never sees a value.
package credentials

import (
	"context"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/manifest"
	"github.com/keelson-fn/keelson/pkg/internal/secret"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Run answers the requests for credentials.
func Run(_ context.Context, u *krm.Unit) error {
	u.AnswerResources("credentials", func(request *krm.Object, r *api.Resource) []*krm.Object {
		request.Origin = r.Origin.At("spec", "template")
		template := manifest.NewFiller(u, r, request.Place).Fill(request.Origin, r.Spec.Template)
		if template == nil {
			return nil
		}
		c, ok := read(u, request.Origin, template)
		if !ok {
			return nil
		}
		var objects []*krm.Object
		for _, source := range c.sources(u, request) {
			objects = append(objects, request.With(source.Object(c.metadata, c.secretType)))
		}
		return objects
	})
	return nil
}

// wanted is what a resource asks for.
type wanted struct {
	origin     api.Origin
	kind       string     // git, docker or generic
	account    string     // the name of the data; not a cluster
	metadata   *yaml.Node // of the Secret
	secretType string
}

var kinds = []string{"git", "docker", "generic"}

func read(u *krm.Unit, at api.Origin, template *yaml.Node) (wanted, bool) {
	c := wanted{
		origin: at, kind: node.Text(template, "data", "type"), account: node.Text(template, "data", "account"),
		secretType: node.Text(template, "type"),
	}
	ok := true
	if !slices.Contains(kinds, c.kind) {
		ok = false
		u.Errorf(at.At("data", "type"), "%q is not a type of credential; %s", c.kind, names.Choices(c.kind, kinds))
	}
	if !names.IsLabel(c.account) {
		ok = false
		u.Errorf(at.At("data", "account"), "account must name the credential, in at most 63 letters, digits, '-', '_' and '.'")
	}
	ignoreOthers(u, at, template, "apiVersion", "kind", "metadata", "type", "data")
	ignoreOthers(u, at.At("metadata"), node.Get(template, "metadata"), "name", "namespace", "labels", "annotations")
	ignoreOthers(u, at.At("data"), node.Get(template, "data"), "type", "account")

	name := names.Clean(c.kind + "-" + c.account)
	switch own := node.Text(template, "metadata", "name"); {
	case own == "" || own == name || !ok:
	case c.kind != "generic":
		u.Warnf(at.At("metadata", "name"), "this Secret is named %s, as only a generic credential has a name of your choice; remove this one", name)
	case !names.IsObject(own):
		ok = false
		u.Errorf(at.At("metadata", "name"), "%q cannot name a Secret; use lower-case letters, digits, '-' and '.'", own)
	default:
		name = own
	}
	if c.kind == "docker" {
		c.secretType = "kubernetes.io/dockerconfigjson"
	}
	object := node.Map("metadata", node.Map("name", name))
	for _, field := range []string{"namespace", "labels", "annotations"} {
		if value := node.Get(template, "metadata", field); value != nil {
			node.Set(object, node.Copy(value), "metadata", field)
		}
	}
	kube.SetLabel(object, "account.clouddriver.spinnaker.io/name", c.account)
	kube.SetLabel(object, "account.clouddriver.spinnaker.io/type", c.kind)
	c.metadata = node.Get(object, "metadata")
	return c, ok
}

func ignoreOthers(u *krm.Unit, at api.Origin, n *yaml.Node, fields ...string) {
	for key := range node.Fields(n) {
		if slices.Contains(fields, key.Value) {
			continue
		}
		if meant := names.Closest(key.Value, fields); meant != "" {
			u.Errorf(at.At(key.Value), "unknown field %q; did you mean %s?", key.Value, meant)
		} else {
			u.Warnf(at.At(key.Value), "%s is left out of the Secret, whose data comes from keelson seal; remove it", key.Value)
		}
	}
}

// sources returns what to make objects of, which is nothing after an error.
func (c wanted) sources(u *krm.Unit, request *krm.Object) []secret.Source {
	if request.Withheld != "" {
		return secret.StandIns()
	}
	at := c.origin.At("data", "account")
	source, ok := secret.Choose(u, at, c.account, request.Place, "KEY")
	if !ok || source.Sealed != nil && !c.accepts(u, source.Sealed) {
		return nil
	}
	source.CheckRecipients(u, at, request.Place.Account)
	return []secret.Source{source}
}

// accepts checks the names of the values, which can be read without the key.
func (c wanted) accepts(u *krm.Unit, sealed *api.SealedCredential) bool {
	has := func(keys ...string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return node.Get(sealed.Data, key) == nil })
	}
	needs := ""
	switch {
	case c.kind == "docker" && !has(".dockerconfigjson"):
		needs = ".dockerconfigjson"
	case c.kind == "git" && !has("username", "password") && !has("identity", "known_hosts") && !has("bearerToken") && !has("githubAppPrivateKey"):
		needs = "username and password, or identity and known_hosts"
	}
	if needs != "" {
		u.Errorf(c.origin.At("data", "type"), "a %s credential needs %s, which %s lacks; run keelson seal %s --type %s again",
			c.kind, needs, sealed.Origin.File, c.account, c.kind)
	}
	return needs == ""
}
