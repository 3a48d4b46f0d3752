package plugin

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Manifests renders the plugin's objects. The Secrets that hold a private key are returned
// separately, including those for key files on machines. The lists are complete only if ok is true.
func (i *Instance) Manifests() (plain []api.Manifest, secrets []*KeySecret, ok bool) {
	secrets, ok = i.machineSecrets()
	for _, m := range i.Spec.Cluster.Kubernetes.Manifests {
		morePlain, moreSecrets, rendered := i.splitSecrets(&m.Content)
		plain = append(plain, morePlain...)
		secrets = append(secrets, moreSecrets...)
		ok = ok && rendered
	}
	return plain, secrets, ok
}

// splitSecrets renders a manifest, and separates the objects that hold a private key.
// A template can encode a key in any way, so searching for the key would not do. Instead
// the manifest is rendered again with each key changed, to see which objects change.
func (i *Instance) splitSecrets(c *Content) (plain []api.Manifest, secrets []*KeySecret, ok bool) {
	keysRead := map[string]bool{}
	objects, ok := i.objects(c, i.Findings, func(keypair string) string {
		keysRead[keypair] = true
		return standIn(keypair)
	})
	if !ok {
		return nil, nil, false
	}
	keysHeld := make([][]string, len(objects)) // for each object, the names of keypairs
	for _, keypair := range slices.Sorted(maps.Keys(keysRead)) {
		changed, _ := i.objects(c, new(api.Findings), func(name string) string {
			if name == keypair {
				return "another\nkey\nthat is\nlonger than " + name + "\n"
			}
			return standIn(name)
		})
		aligned := len(changed) == len(objects)
		for n, m := range objects {
			switch {
			case aligned && node.Hash(m.Node) == node.Hash(changed[n].Node): // does not use the key
			case aligned && sameSecretExceptData(m.Node, changed[n].Node):
				keysHeld[n] = append(keysHeld[n], keypair)
			default:
				i.Findings.Errorf(m.Origin, "this %s uses the private key %s outside the data of a Secret, where it cannot be sealed; move it into a Secret, and refer to that",
					kube.Identify(m.Node).Kind, KeyFile(keypair))
				return nil, nil, false
			}
		}
	}
	for n, m := range objects {
		if len(keysHeld[n]) == 0 {
			plain = append(plain, m)
			continue
		}
		secret := i.keySecret(m.Origin, keysHeld[n], func(keys keyring) *yaml.Node {
			if again, _ := i.objects(c, new(api.Findings), keys); len(again) == len(objects) {
				return again[n].Node
			}
			return nil
		})
		if secret == nil {
			ok = false
			continue
		}
		secrets = append(secrets, secret)
	}
	return plain, secrets, ok
}

// sameSecretExceptData reports whether a and b are Secrets that differ at most in their data.
func sameSecretExceptData(a, b *yaml.Node) bool {
	return kube.Identify(a).Is("", "Secret") && node.Hash(withoutData(a)) == node.Hash(withoutData(b))
}

// objects renders a manifest, whose template gets its private keys from keys.
func (i *Instance) objects(c *Content, findings *api.Findings, keys keyring) ([]api.Manifest, bool) {
	withKeys := *i
	withKeys.Findings = findings
	withKeys.Override = func(file string) (string, bool) {
		if keypair, isKey := KeypairOfKey(file); isKey {
			return keys(keypair), true
		}
		if i.Override == nil {
			return "", false
		}
		return i.Override(file)
	}
	documents, ok := withKeys.documents(c)
	return withoutLists(documents), ok
}

// withoutLists replaces each List by its items.
func withoutLists(documents []api.Manifest) []api.Manifest {
	var objects []api.Manifest
	for _, m := range documents {
		items := node.Get(m.Node, "items")
		if !kube.IsList(m.Node) || !node.IsSeq(items) {
			objects = append(objects, m)
			continue
		}
		for n, item := range node.Items(items) {
			objects = append(objects, withoutLists([]api.Manifest{{Origin: m.Origin.At("items").Item(n), Node: item}})...)
		}
	}
	return objects
}

// documents renders content, and parses the result as YAML documents.
func (i *Instance) documents(c *Content) (manifests []api.Manifest, ok bool) {
	text, at, ok := i.RenderContent(c)
	if ok {
		text, ok = i.resolveExpressions(at, text)
	}
	if !ok {
		return nil, false
	}
	roots, err := node.Parse([]byte(text))
	if fault, failed := errors.AsType[*node.Error](err); failed {
		i.Findings.Errorf(at, "as rendered for %s (%s), line %d: %s", i.Place.Environment, i.Place.Account, fault.Line, fault.Message)
		return nil, false
	}
	raw, _, _ := i.RawContent(c)
	inline := at.Field != ""
	for _, root := range roots {
		// The result's line numbers are those of the file only if rendering has added or removed no lines.
		if inline || countLines(raw) != countLines(text) {
			root = node.WithoutLines(root)
		}
		m, parsed := api.ParseManifest(at.File, root, i.Findings)
		ok = ok && parsed
		if inline {
			m.Origin = at
		}
		if parsed {
			manifests = append(manifests, m)
		}
	}
	return manifests, ok
}

func countLines(text string) int { return strings.Count(text, "\n") }
