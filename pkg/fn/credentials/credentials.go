// Package credentials turns k8s/credential@v1 resources into Secrets that sops
// has sealed, or into ExternalSecrets. It needs no key, and never sees a decrypted value.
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
		c, ok := readCredential(u, request.Origin, template)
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

// credential is the parsed template of a k8s/credential@v1 resource.
type credential struct {
	origin     api.Origin
	kind       string     // git, docker or generic
	name       string     // from data.account, where "account" is Spinnaker's word for a login, not a cluster
	metadata   *yaml.Node // the Secret's metadata
	secretType string
}

var kinds = []string{"git", "docker", "generic"}

// readCredential parses a resource's template. It returns false after reporting an invalid type or name.
func readCredential(u *krm.Unit, at api.Origin, template *yaml.Node) (credential, bool) {
	c := credential{
		origin: at, kind: node.Text(template, "data", "type"), name: node.Text(template, "data", "account"),
		secretType: node.Text(template, "type"),
	}
	ok := true
	if !slices.Contains(kinds, c.kind) {
		ok = false
		u.Errorf(at.At("data", "type"), "%q is not a type of credential; %s", c.kind, names.Suggest(c.kind, kinds))
	}
	if !names.IsLabel(c.name) {
		ok = false
		u.Errorf(at.At("data", "account"), "account must name the credential, in at most 63 letters, digits, '-', '_' and '.'")
	}
	reportUnknownFields(u, at, template, "apiVersion", "kind", "metadata", "type", "data")
	reportUnknownFields(u, at.At("metadata"), node.Get(template, "metadata"), "name", "namespace", "labels", "annotations")
	reportUnknownFields(u, at.At("data"), node.Get(template, "data"), "type", "account")

	secretName := names.Clean(c.kind + "-" + c.name)
	switch written := node.Text(template, "metadata", "name"); {
	case written == "" || written == secretName || !ok:
	case c.kind != "generic":
		u.Warnf(at.At("metadata", "name"), "this Secret is named %s, as only a generic credential has a name of your choice; remove this one", secretName)
	case !names.IsObject(written):
		ok = false
		u.Errorf(at.At("metadata", "name"), "%q cannot name a Secret; use lower-case letters, digits, '-' and '.'", written)
	default:
		secretName = written
	}
	if c.kind == "docker" {
		c.secretType = "kubernetes.io/dockerconfigjson"
	}
	object := node.Map("metadata", node.Map("name", secretName))
	for _, field := range []string{"namespace", "labels", "annotations"} {
		if value := node.Get(template, "metadata", field); value != nil {
			node.Set(object, node.Copy(value), "metadata", field)
		}
	}
	kube.SetLabel(object, "account.clouddriver.spinnaker.io/name", c.name)
	kube.SetLabel(object, "account.clouddriver.spinnaker.io/type", c.kind)
	c.metadata = node.Get(object, "metadata")
	return c, ok
}

// reportUnknownFields reports each field of n that is not among fields: as an error if it looks like a typo, else as a warning.
func reportUnknownFields(u *krm.Unit, at api.Origin, n *yaml.Node, fields ...string) {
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

// sources returns the sources to make objects from: the chosen source, stand-ins if the
// request is withheld, or nothing after reporting an error.
func (c credential) sources(u *krm.Unit, request *krm.Object) []secret.Source {
	if request.Withheld != "" {
		return secret.StandIns()
	}
	at := c.origin.At("data", "account")
	source, ok := secret.Choose(u, at, c.name, request.Place, "KEY")
	if !ok || source.Sealed != nil && !c.checkKeys(u, source.Sealed) {
		return nil
	}
	source.CheckRecipients(u, at, request.Place.Account)
	return []secret.Source{source}
}

// checkKeys reports whether sealed data has the keys that this kind of credential needs. sops encrypts only the values.
func (c credential) checkKeys(u *krm.Unit, sealed *api.SealedCredential) bool {
	has := func(keys ...string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return node.Get(sealed.Data, key) == nil })
	}
	hasGitLogin := has("username", "password") || has("identity", "known_hosts") || has("bearerToken") || has("githubAppPrivateKey")
	needs := ""
	switch {
	case c.kind == "docker" && !has(".dockerconfigjson"):
		needs = ".dockerconfigjson"
	case c.kind == "git" && !hasGitLogin:
		needs = "username and password, or identity and known_hosts"
	}
	if needs != "" {
		u.Errorf(c.origin.At("data", "type"), "a %s credential needs %s, which %s lacks; run keelson seal %s --type %s again",
			c.kind, needs, sealed.Origin.File, c.name, c.kind)
	}
	return needs == ""
}
