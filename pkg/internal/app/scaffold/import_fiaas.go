package scaffold

import (
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// fiaasConfigHead is a config up to the point where the fiaas.yml goes, indented.
const fiaasConfigHead = `apiVersion: keelson.dev/v1
kind: DeliveryConfig
metadata:
  name: %[1]s
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  application: %[1]s
  artifacts:
  - type: docker
    name: %[2]s
    reference: app
    tagVersionStrategy: semver-tag
  environments:
  - name: dev
    locations:
      account: %[3]s
  resources:
  - kind: k8s/application@v1
    spec:
      name: %[1]s
      container: {reference: app}
      config:
`

// FromFIAAS returns a delivery config that holds a fiaas.yml as it was written.
func FromFIAAS(data []byte, name, repository, account string) ([]byte, error) {
	roots, err := node.Parse(data)
	if err != nil {
		return nil, err
	}
	if len(roots) != 1 || node.Get(roots[0], "version") == nil {
		return nil, errors.New("this is no fiaas.yml, which is one document with version: 2 or version: 3")
	}
	before, err := node.Expand(roots[0])
	if err != nil {
		return nil, err
	}
	text := fmt.Appendf(nil, fiaasConfigHead, node.Quote(name), node.Quote(repository), node.Quote(account))
	for line := range strings.Lines(strings.TrimSuffix(string(node.UTF8(data)), "\n") + "\n") {
		line = documentMarker.ReplaceAllString(line, "")
		if strings.TrimSuffix(line, "\n") != "" {
			line = "        " + line
		}
		text = append(text, line...)
	}
	// Indenting can change what YAML means, so read the result back and compare.
	if roots, err = node.Parse(text); err == nil && len(roots) == 1 {
		after, err := node.Expand(roots[0])
		resources := node.Items(node.Get(after, "spec", "resources"))
		if err == nil && node.Hash(node.Get(resources[0], "spec", "config")) == node.Hash(before) {
			return text, firstError(after)
		}
	}
	return nil, errors.New("it cannot be indented without changing its meaning; put it under the config of a k8s/application@v1 by hand")
}

// firstError returns the first error in a config, such as a bad name or image from the flags.
func firstError(root *yaml.Node) error {
	var findings api.Findings
	api.ParseConfig("", root, nil, &findings)
	for _, f := range findings {
		if f.Severity == api.Error {
			return fmt.Errorf("%s: %s", f.Origin.Field, f.Message)
		}
	}
	return nil
}
