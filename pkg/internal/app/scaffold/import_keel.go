// Package scaffold makes DeliveryConfigs of Keel's and FIAAS's files. It works on the text, so
// that comments, blank lines and anchors stay as they were written.
package scaffold

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Wrap returns a file with the documents that start at the given lines wrapped
// as DeliveryConfigs. It reports whether one has unknown fields, and is therefore
// marked to go on tolerating them.
func Wrap(data []byte, starts []int) (wrapped []byte, tolerant bool, err error) {
	roots, err := node.Parse(data)
	if err != nil {
		return nil, false, err
	}
	lines := strings.SplitAfter(strings.TrimSuffix(string(node.UTF8(data)), "\n")+"\n", "\n")
	for _, root := range slices.Backward(roots) {
		if !slices.Contains(starts, root.Line) {
			continue
		}
		start, end := root.Line-1, root.Line
		for end < len(lines) && !marker.MatchString(lines[end]) {
			end++
		}
		text, strict := wrap(root, lines[start:end], false)
		if !strict {
			var ok bool
			if text, ok = wrap(root, lines[start:end], true); !ok {
				return nil, false, errors.New("it cannot be rewritten without changing its meaning; put it under the spec of a DeliveryConfig by hand")
			}
			tolerant = true
		}
		lines = slices.Replace(lines, start, end, text)
	}
	wrapped = []byte(strings.Join(lines, ""))
	if bytes.Contains(data, []byte("\r\n")) {
		wrapped = bytes.ReplaceAll(wrapped, []byte("\n"), []byte("\r\n"))
	}
	return wrapped, tolerant, nil
}

var marker = regexp.MustCompile(`^(---|\.\.\.)\s`)

// wrap returns one document's new text, and whether that reads the same and
// without errors.
func wrap(root *yaml.Node, lines []string, tolerant bool) (string, bool) {
	name := node.String(api.ParseConfig("", root, nil, new(api.Findings)).Name)
	before, err := node.Expand(root)
	if err != nil {
		return "", false
	}
	var spec strings.Builder
	nameLine := movableName(root)
	for i, line := range lines {
		switch {
		case root.Line+i == nameLine:
			name.LineComment = node.Delete(before, "name").LineComment
		case strings.TrimSuffix(line, "\n") == "":
			spec.WriteString(line)
		default:
			spec.WriteString("  " + line)
		}
	}
	annotations := node.Map(api.AnnotationLocalConfig, "true")
	if tolerant {
		node.Set(annotations, node.String("warn"), api.AnnotationUnknownFields)
	}
	header, err := node.Encode(node.Map("apiVersion", api.APIVersion, "kind", api.KindConfig, "metadata", node.Map("name", name, "annotations", annotations)))
	text := string(header) + "spec:\n" + spec.String()
	roots, errParse := node.Parse([]byte(text))
	if err != nil || errParse != nil || len(roots) != 1 {
		return "", false
	}
	// Both lack the files that they name, so wrapping must only add no error.
	errorsIn := func(root *yaml.Node) int {
		var findings api.Findings
		api.ParseConfig("", root, nil, &findings)
		return len(slices.DeleteFunc(findings, func(f api.Finding) bool { return f.Severity != api.Error }))
	}
	after, err := node.Expand(roots[0])
	return text, err == nil && errorsIn(roots[0]) == errorsIn(root) && node.Hash(node.Get(after, "spec")) == node.Hash(before)
}

// movableName returns the line of the name field, if that line can be taken out.
// Otherwise the field stays in the spec, where it may repeat metadata.name.
func movableName(root *yaml.Node) int {
	for key, value := range node.Fields(root) {
		plain := value.Kind == yaml.ScalarNode && value.Anchor == "" && value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0
		if key.Value == "name" && plain && value.Line == key.Line && root.Style&yaml.FlowStyle == 0 {
			return key.Line
		}
	}
	return 0
}

// NewKptfile returns a Kptfile that renders the package with the keelson command.
func NewKptfile(name string) ([]byte, error) {
	return node.Encode(node.Map(
		"apiVersion", "kpt.dev/v1",
		"kind", "Kptfile",
		"metadata", node.Map("name", name, "annotations", node.Map(api.AnnotationLocalConfig, "true")),
		"pipeline", node.Map("mutators", node.Seq(node.Map("exec", "keelson fn render")))))
}
