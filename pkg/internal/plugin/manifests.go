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

// Manifests returns the plugin's objects. Those that hold a private key come
// apart, with the Secrets for its machines' keys. They are whole only if ok.
func (i *Instance) Manifests() (plain []api.Manifest, secrets []*KeySecret, ok bool) {
	secrets, ok = i.machineSecrets()
	for _, m := range i.Spec.Cluster.Kubernetes.Manifests {
		open, sealed, rendered := i.splitSecrets(&m.Content)
		plain, secrets, ok = append(plain, open...), append(secrets, sealed...), ok && rendered
	}
	return plain, secrets, ok
}

// splitSecrets finds the objects that hold a key, in whatever form a template has
// put it there: they are those that change when the key does.
func (i *Instance) splitSecrets(c *Content) (plain []api.Manifest, secrets []*KeySecret, ok bool) {
	read := map[string]bool{}
	objects, ok := i.objects(c, i.Findings, func(keypair string) string {
		read[keypair] = true
		return standIn(keypair)
	})
	if !ok {
		return nil, nil, false
	}
	held := make([][]string, len(objects))
	for _, keypair := range slices.Sorted(maps.Keys(read)) {
		others, _ := i.objects(c, new(api.Findings), func(name string) string {
			if name == keypair {
				return "another\nkey\nthat is\nlonger than " + name + "\n"
			}
			return standIn(name)
		})
		for n, m := range objects {
			switch aligned := len(others) == len(objects); {
			case aligned && node.Hash(m.Node) == node.Hash(others[n].Node):
			case aligned && kube.Identify(m.Node).Is("", "Secret") && node.Hash(withoutData(m.Node)) == node.Hash(withoutData(others[n].Node)):
				held[n] = append(held[n], keypair)
			default:
				i.Findings.Errorf(m.Origin, "this %s uses the private key %s outside the data of a Secret, where it cannot be sealed; move it into a Secret, and refer to that",
					kube.Identify(m.Node).Kind, KeyFile(keypair))
				return nil, nil, false
			}
		}
	}
	for n, m := range objects {
		if len(held[n]) == 0 {
			plain = append(plain, m)
			continue
		}
		secret := i.keySecret(m.Origin, held[n], func(keys keyring) *yaml.Node {
			if again, _ := i.objects(c, new(api.Findings), keys); len(again) == len(objects) {
				return again[n].Node
			}
			return nil
		})
		if ok = ok && secret != nil; secret != nil {
			secrets = append(secrets, secret)
		}
	}
	return plain, secrets, ok
}

// objects renders a manifest with some private keys.
func (i *Instance) objects(c *Content, findings *api.Findings, keys keyring) ([]api.Manifest, bool) {
	with := *i
	with.Findings = findings
	with.Override = func(file string) (string, bool) {
		if keypair, isKey := KeypairOfKey(file); isKey {
			return keys(keypair), true
		}
		if i.Override == nil {
			return "", false
		}
		return i.Override(file)
	}
	documents, ok := with.documents(c)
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

// documents renders content that gives YAML.
func (i *Instance) documents(c *Content) (manifests []api.Manifest, ok bool) {
	text, at, ok := i.Content(c)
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
	raw, _, _ := i.Raw(c)
	for _, root := range roots {
		// A line of the result is one of the file only if rendering has moved none.
		if at.Field != "" || countLines(raw) != countLines(text) {
			root = node.WithoutLines(root)
		}
		m, parsed := api.ParseManifest(at.File, root, i.Findings)
		if ok = ok && parsed; at.Field != "" {
			m.Origin = at
		}
		if parsed {
			manifests = append(manifests, m)
		}
	}
	return manifests, ok
}

func countLines(text string) int { return strings.Count(text, "\n") }
