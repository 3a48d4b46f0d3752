package api

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// SealedCredential is one Secret's data, encrypted in the sops format. In the YAML, data and sops are
// at the top of the document, as in a Secret, because sops binds each encrypted value to its path.
type SealedCredential struct {
	Origin Origin
	Name   string
	Scope  CredentialScope
	// Data maps the Secret's keys to their encrypted values.
	Data *yaml.Node
	// Sops is the metadata with which sops decrypts Data.
	Sops *yaml.Node
}

// CredentialScope limits a credential to an environment, an account, or both.
type CredentialScope struct {
	Environment string `yaml:"environment,omitempty"`
	Account     string `yaml:"account,omitempty"`
}

type sealedDocument struct {
	envelope[CredentialScope]
	Data *yaml.Node `yaml:"data" is:"required"`
	Sops *yaml.Node `yaml:"sops" is:"required"`
}

// ParseSealedCredential reads a SealedCredential. The result is never nil.
func ParseSealedCredential(file string, root *yaml.Node, findings *Findings) *SealedCredential {
	at, ok := expandDocument(file, root, findings)
	if !ok {
		return &SealedCredential{Origin: at}
	}
	var wrapped sealedDocument
	decoder{Findings: findings}.decode(at, &wrapped)
	c := &SealedCredential{Origin: at, Name: wrapped.Metadata.Name, Scope: wrapped.Spec, Data: wrapped.Data, Sops: wrapped.Sops}
	if c.Data != nil && !node.IsMap(c.Data) {
		findings.Errorf(at.At("data"), "this must be a mapping of encrypted values; write it with: keelson seal %s", c.Name)
	}
	for key, value := range node.Fields(c.Data) {
		// sops leaves an empty value as it is.
		if value.Kind != yaml.ScalarNode || value.Value != "" && !strings.HasPrefix(value.Value, "ENC[") {
			findings.Errorf(at.At("data", key.Value), "this value is not encrypted; remove it, and write it with: keelson seal %s", c.Name)
		}
	}
	if c.Sops != nil && node.Text(c.Sops, "mac_only_encrypted") != "true" {
		findings.Errorf(at.At("sops"), "without mac_only_encrypted the data cannot be copied into a Secret; write it with: keelson seal %s", c.Name)
	}
	return c
}

// Node returns the credential as a YAML document.
func (c *SealedCredential) Node() (*yaml.Node, error) {
	root, err := encode(KindSealedCredential, c.Name, c.Scope)
	if err != nil {
		return nil, err
	}
	node.Set(root, c.Data, "data")
	node.Set(root, c.Sops, "sops")
	return root, nil
}
