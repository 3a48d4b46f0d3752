package kube

import (
	"math/big"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const jobHashLength = 5

// JobName names the Job of a check: base, cleaned and shortened, followed by a hash of the
// inputs. A Job runs once per name, so the inputs must hold everything that should make it run
// again.
func JobName(base string, inputs ...*yaml.Node) string {
	name := names.Truncate(names.Clean(base), names.MaxLabel-jobHashLength-1)
	if name != "" && strings.HasSuffix(base, "-") {
		name += "-"
	}
	return name + jobHash(inputs...)
}

// FinalJobName returns a Job's name with its finished spec mixed into the hash. A Job's spec
// is immutable, so a different spec needs a different name, and other functions may have
// changed the spec since JobName was called.
func FinalJobName(job *yaml.Node) string {
	name := node.Get(job, "metadata", "name")
	return name.Value[:max(0, len(name.Value)-jobHashLength)] + jobHash(name, node.Get(job, "spec"))
}

func jobHash(inputs ...*yaml.Node) string {
	sum, _ := new(big.Int).SetString(node.Hash(inputs...), 16)
	text := sum.Text(36)
	return text[len(text)-jobHashLength:]
}
