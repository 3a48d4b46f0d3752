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
	// Keypairs names the keypairs whose private keys the Secret holds.
	Keypairs []string
	// Credential names the SealedCredential that has the Secret's data. The name ends in
	// a digest of the keypairs' certificates and of all the data except the keys. So each
	// variant of the Secret has its own credential, and an outdated credential is never used.
	Credential string

	render func(keyring) *yaml.Node
}

// keyring returns the private key of a keypair, or a stand-in for the key.
type keyring func(keypair string) string

// standIn returns the text that templates get in place of a private key. The digest
// in KeySecret.Credential covers this text, so it must never change.
func standIn(keypair string) string { return "stand-in\nfor\n" + keypair + "\n" }

const digestLength = 16

// keySecret describes the Secret that render makes. It returns nil after reporting an error.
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
	name := names.TruncateUnique(names.Clean(kube.Identify(secret).Name), names.MaxLabel-digestLength-1)
	return &KeySecret{
		Manifest:   api.Manifest{Origin: at, Node: withoutData(secret)},
		Keypairs:   keypairs,
		Credential: name + "-" + node.Hash(data, certificates)[:digestLength],
		render:     render,
	}
}

// IsVariant reports whether a credential is for this Secret: whether its name differs at most in the digest.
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
		// The template's own error is not passed on, because it might quote the key.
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
			if field == "stringData" {
				values[key.Value] = []byte(node.Text(value))
				continue
			}
			decoded, err := base64.StdEncoding.DecodeString(node.Text(value))
			if err != nil {
				return nil, fmt.Errorf("data.%s is not base64; pipe it to b64enc, or move it to stringData", key.Value)
			}
			values[key.Value] = decoded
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
			keypair, isKey := KeypairOfKey(i.SourceFile(&file.Content))
			if !isKey || slices.Contains(seen, keypair) {
				continue
			}
			seen = append(seen, keypair)
			if !names.IsObject("keypair-" + keypair) {
				ok = false
				i.Findings.Errorf(file.Origin.At("source"), "keypair-%s cannot name the Secret for this key; name the keypair in lower-case letters, digits, '-' and '.'", keypair)
				continue
			}
			certificate, _ := i.ReadFile(CertificateFile(keypair)) // keySecret reports a missing certificate
			secret := i.keySecret(file.Origin.At("source"), []string{keypair}, func(keys keyring) *yaml.Node {
				return node.Map("apiVersion", "v1", "kind", "Secret",
					"metadata", node.Map("name", "keypair-"+keypair, "namespace", "kube-system"),
					"type", "kubernetes.io/tls",
					"stringData", node.Map("tls.crt", certificate, "tls.key", keys(keypair)))
			})
			if secret == nil {
				ok = false
				continue
			}
			secrets = append(secrets, secret)
		}
	}
	return secrets, ok
}
