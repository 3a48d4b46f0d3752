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

// FromKeel returns a file in which the Keel configs that start at the given lines have
// become DeliveryConfigs. It reports whether any of them has unknown fields, and has
// therefore been given the annotation that tolerates such fields.
func FromKeel(data []byte, starts []int) (wrapped []byte, tolerant bool, err error) {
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
		for end < len(lines) && !documentMarker.MatchString(lines[end]) {
			end++
		}
		text, ok := wrapDocument(root, lines[start:end], false)
		if !ok {
			if text, ok = wrapDocument(root, lines[start:end], true); !ok {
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

// documentMarker matches a line that starts or ends a YAML document.
var documentMarker = regexp.MustCompile(`^(---|\.\.\.)\s`)

// wrapDocument returns one document's text as a DeliveryConfig. It reports whether
// the new text means the same as the old, and has as many errors.
func wrapDocument(root *yaml.Node, lines []string, tolerant bool) (string, bool) {
	name := node.String(api.ParseConfig("", root, nil, new(api.Findings)).Name)
	before, err := node.Expand(root)
	if err != nil {
		return "", false
	}
	var spec strings.Builder
	nameLine := movableNameLine(root)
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
	// Both forms are parsed without the files that they name, so both may have errors. Compare the counts.
	countErrors := func(root *yaml.Node) int {
		var findings api.Findings
		api.ParseConfig("", root, nil, &findings)
		return len(slices.DeleteFunc(findings, func(f api.Finding) bool { return f.Severity != api.Error }))
	}
	after, err := node.Expand(roots[0])
	return text, err == nil && countErrors(roots[0]) == countErrors(root) && node.Hash(node.Get(after, "spec")) == node.Hash(before)
}

// movableNameLine returns the line of the name field, if that line can be taken out.
// Otherwise it returns 0, and the field stays in the spec, where it may repeat metadata.name.
func movableNameLine(root *yaml.Node) int {
	for key, value := range node.Fields(root) {
		plain := value.Kind == yaml.ScalarNode && value.Anchor == "" && value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0
		if key.Value == "name" && plain && value.Line == key.Line && root.Style&yaml.FlowStyle == 0 {
			return key.Line
		}
	}
	return 0
}
