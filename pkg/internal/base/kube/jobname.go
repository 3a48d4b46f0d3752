// Package kube names the Jobs of checks. A Job runs once per name, so the
// name ends in a hash of everything that makes it run again.
package kube

import (
	"math/big"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const hashLength = 5

// JobName returns base, cleaned and shortened, followed by a hash of the inputs.
func JobName(base string, inputs ...*yaml.Node) string {
	name := names.Cut(names.Clean(base), names.MaxLabel-hashLength-1)
	if name != "" && strings.HasSuffix(base, "-") {
		name += "-"
	}
	return name + hash(inputs...)
}

// FinalJobName returns a Job's name with its finished spec mixed into the hash. The
// spec is immutable, and other functions may have changed it since JobName.
func FinalJobName(job *yaml.Node) string {
	name := node.Get(job, "metadata", "name")
	return name.Value[:max(0, len(name.Value)-hashLength)] + hash(name, node.Get(job, "spec"))
}

func hash(inputs ...*yaml.Node) string {
	sum, _ := new(big.Int).SetString(node.Hash(inputs...), 16)
	text := sum.Text(36)
	return text[len(text)-hashLength:]
}
