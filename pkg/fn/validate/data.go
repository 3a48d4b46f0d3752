package validate

import (
	"encoding/base64"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const (
	// maxDataBytes is Kubernetes' limit on the values of a ConfigMap or a Secret.
	maxDataBytes = 1 << 20
	// maxStoredBytes is etcd's default limit on a request.
	maxStoredBytes = 1536 << 10
)

var dataKey = nameForm{
	func(s string) bool {
		return len(s) <= 253 && s != "." && !strings.HasPrefix(s, "..") && !strings.ContainsFunc(s, func(r rune) bool {
			return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_' && r != '.'
		})
	},
	"use at most 253 letters, digits, '-', '_' and '.', and do not start with '..'",
}

// requiredSecretKeys lists the keys that each type of Secret must have.
var requiredSecretKeys = map[string][]string{
	"kubernetes.io/tls":              {"tls.crt", "tls.key"},
	"kubernetes.io/dockerconfigjson": {".dockerconfigjson"},
	"kubernetes.io/dockercfg":        {".dockercfg"},
	"kubernetes.io/ssh-auth":         {"ssh-privatekey"},
}

func (c *checker) checkConfigMap(*yaml.Node) {
	plain, encoded := node.Get(c.object.Node, "data"), node.Get(c.object.Node, "binaryData")
	c.checkData(plain, encoded, "data")
	for key := range node.Fields(encoded) {
		if node.Get(plain, key.Value) != nil {
			c.refuse(api.RuleDuplicate, key, "data has this key too; remove one")
		}
	}
}

func (c *checker) checkSecret(*yaml.Node) {
	plain, encoded := node.Get(c.object.Node, "stringData"), node.Get(c.object.Node, "data")
	c.checkData(plain, encoded, "stringData")
	kind := stringAt(c.object.Node, "type")
	for _, key := range requiredSecretKeys[kind] {
		if !c.malformed && node.Get(plain, key) == nil && node.Get(encoded, key) == nil {
			c.errorf(api.RuleRequired, []string{"type"}, "a Secret of type %s needs the key %s; add it, or change the type", kind, key)
		}
	}
}

// checkData checks the keys and the size of a ConfigMap or a Secret. Its findings never show a value.
func (c *checker) checkData(plain, encoded *yaml.Node, plainField string) {
	var largest *yaml.Node
	total, largestSize := 0, 0
	count := func(key *yaml.Node, size int) {
		c.checkName(key, dataKey)
		total += size
		if size > largestSize {
			largest, largestSize = key, size
		}
	}
	for key, value := range node.Fields(plain) {
		count(key, decryptedLength(value.Value))
	}
	for key, value := range node.Fields(encoded) {
		size := decryptedLength(value.Value)/4*3 - 2 // This is a lower bound, since encryption hides the base64 padding.
		if !isCiphertext(value.Value) {
			decoded, err := base64.StdEncoding.DecodeString(stringAt(value))
			size = len(decoded)
			if err != nil {
				c.refuse(api.RuleValue, value, "this is not base64; encode it, or move it to %s", plainField)
			}
		}
		if node.Get(plain, key.Value) == nil {
			count(key, size)
		}
	}
	if total > maxDataBytes {
		c.refuse(api.RuleSize, largest, "with this, the %s holds %d bytes, and Kubernetes takes %d; split it, or put the data into an image", c.id.Kind, total, maxDataBytes)
	}
}

func isCiphertext(s string) bool { return strings.HasPrefix(s, "ENC[") }

// decryptedLength returns the length of a value once sops has decrypted it.
func decryptedLength(s string) int {
	if rest, ok := strings.CutPrefix(s, "ENC[AES256_GCM,data:"); ok {
		data, _, _ := strings.Cut(rest, ",")
		return base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(data, "=")))
	}
	return len(s)
}

// checkStoredSize reports an object that etcd would not take. It counts too little rather than too much.
func (c *checker) checkStoredSize() {
	if c.isSecretOrConfigMap() {
		return // checkData applies a lower limit.
	}
	// Protobuf, in which built-in kinds are stored, has no keys.
	if size := textSize(c.object.Node, !kube.BuiltIn(c.id.Group)); size > maxStoredBytes && len(c.errorPaths) == 0 {
		c.errorf(api.RuleSize, nil, "this has over %d bytes, and etcd stores %d unless it is set to more; split it, or move the long values elsewhere", size, maxStoredBytes)
	}
}

// textSize adds up the lengths of the scalars in n, with or without the keys of its mappings.
func textSize(n *yaml.Node, withKeys bool) int {
	size := decryptedLength(n.Value)
	for i, child := range n.Content {
		if withKeys || i%2 == 1 || !node.IsMap(n) {
			size += textSize(child, withKeys)
		}
	}
	return size
}
