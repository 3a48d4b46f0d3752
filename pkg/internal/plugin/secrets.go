package plugin

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// KeySecret is a Secret that holds a private key, and so exists only sealed.
type KeySecret struct {
	// Manifest is the Secret without its data.
	api.Manifest
	// Keypairs names those whose keys it holds.
	Keypairs []string
	// Credential names the SealedCredential with its data. The name ends in a digest
	// of its certificates and of all its data but the keys, so each variant of the
	// Secret has its own, and none is used once it is out of date.
	Credential string

	render func(keyring) *yaml.Node
}

// keyring returns the private key of a keypair, or what stands in for it.
type keyring func(keypair string) string

// standIn is part of what a Credential's digest covers, so it must never change.
func standIn(keypair string) string { return "stand-in\nfor\n" + keypair + "\n" }

const digestLength = 16

// keySecret returns nil after an error.
func (i *Instance) keySecret(at api.Origin, keypairs []string, render func(keyring) *yaml.Node) *KeySecret {
	secret := render(standIn)
	values, err := secretValues(secret)
	if err != nil {
		i.Findings.Errorf(at, "%v", err)
		return nil
	}
	data, certificates := node.Map(), node.Map()
	for key, value := range values {
		node.Set(data, node.String(base64.StdEncoding.EncodeToString(value)), key)
	}
	for _, name := range keypairs {
		text, err := i.ReadFile(CertificateFile(name))
		if err != nil {
			i.Findings.Errorf(at, "%v; run keelson plugin init", err)
			return nil
		}
		node.Set(certificates, node.String(strings.TrimSpace(text)), name)
	}
	name := names.Fit(names.Clean(kube.Identify(secret).Name), names.MaxLabel-digestLength-1)
	return &KeySecret{api.Manifest{Origin: at, Node: withoutData(secret)}, keypairs, name + "-" + node.Hash(data, certificates)[:digestLength], render}
}

// IsVariant reports whether a credential is for this Secret, with whatever data.
func (s *KeySecret) IsVariant(credential string) bool {
	return len(credential) == len(s.Credential) && strings.HasPrefix(credential, s.Credential[:len(s.Credential)-digestLength])
}

// Values returns the Secret's data, given the private keys by keypair.
func (s *KeySecret) Values(keys map[string]string) (map[string][]byte, error) {
	secret := s.render(func(keypair string) string {
		if slices.Contains(s.Keypairs, keypair) {
			return keys[keypair]
		}
		return standIn(keypair)
	})
	if secret == nil || node.Hash(withoutData(secret)) != node.Hash(s.Node) {
		// The template's own error might quote the key.
		return nil, fmt.Errorf("the Secret %s does not render with a real key; pipe the key to b64enc under data, or to indent under stringData", kube.Identify(s.Node).Name)
	}
	return secretValues(secret)
}

func withoutData(secret *yaml.Node) *yaml.Node {
	secret = node.Copy(secret)
	node.Delete(secret, "data")
	node.Delete(secret, "stringData")
	return secret
}

// secretValues merges data and stringData as Kubernetes does.
func secretValues(secret *yaml.Node) (map[string][]byte, error) {
	values := map[string][]byte{}
	for _, field := range []string{"data", "stringData"} {
		entries := node.Get(secret, field)
		if !node.IsNull(entries) && !node.IsMap(entries) {
			return nil, fmt.Errorf("a Secret's %s must be a mapping", field)
		}
		for key, value := range node.Fields(entries) {
			if value.Kind != yaml.ScalarNode {
				return nil, fmt.Errorf("%s.%s must be a string", field, key.Value)
			}
			text, err := []byte(node.Text(value)), error(nil)
			if field == "data" {
				text, err = base64.StdEncoding.DecodeString(string(text))
			}
			if err != nil {
				return nil, fmt.Errorf("data.%s is not base64; pipe it to b64enc, or move it to stringData", key.Value)
			}
			values[key.Value] = text
		}
	}
	return values, nil
}

// machineSecrets returns a Secret for each keypair whose key is a file on a machine.
func (i *Instance) machineSecrets() (secrets []*KeySecret, ok bool) {
	ok = true
	var seen []string
	for _, role := range i.roles() {
		for _, file := range role.Files {
			keypair, isKey := KeypairOfKey(i.File(&file.Content))
			if !isKey || slices.Contains(seen, keypair) {
				continue
			}
			seen = append(seen, keypair)
			if !names.IsObject("keypair-" + keypair) {
				ok = false
				i.Findings.Errorf(file.Origin.At("source"), "keypair-%s cannot name the Secret for this key; name the keypair in lower-case letters, digits, '-' and '.'", keypair)
				continue
			}
			certificate, _ := i.ReadFile(CertificateFile(keypair)) // keySecret reports one that is missing
			secret := i.keySecret(file.Origin.At("source"), []string{keypair}, func(keys keyring) *yaml.Node {
				return node.Map("apiVersion", "v1", "kind", "Secret",
					"metadata", node.Map("name", "keypair-"+keypair, "namespace", "kube-system"),
					"type", "kubernetes.io/tls",
					"stringData", node.Map("tls.crt", certificate, "tls.key", keys(keypair)))
			})
			if ok = ok && secret != nil; secret != nil {
				secrets = append(secrets, secret)
			}
		}
	}
	return secrets, ok
}

// KeypairOfKey reverses KeyFile.
func KeypairOfKey(file string) (keypair string, ok bool) {
	keypair = strings.TrimSuffix(strings.TrimPrefix(file, "credentials/"), "-key.pem")
	return keypair, KeyFile(keypair) == file && !strings.Contains(keypair, "/")
}
