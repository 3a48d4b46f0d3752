package krmfile

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// IsOurs reports whether a KRM object is, or is meant to be, of one of our kinds.
func IsOurs(root *yaml.Node) bool {
	apiVersion := node.Text(root, "apiVersion")
	group, _, _ := strings.Cut(apiVersion, "/")
	switch node.Text(root, "kind") {
	case api.KindConfig, api.KindLock, api.KindSealedCredential:
		return true
	case api.KindPlatform: // other projects have one too
		return apiVersion == "" || strings.HasPrefix(group, "keel")
	}
	return group == "keelson.dev"
}
