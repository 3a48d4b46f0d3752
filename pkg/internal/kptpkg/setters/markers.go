package setters

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// anyItem is the step in a field's path that stands for any entry of a list.
const anyItem = "[]"

// field is a value that has a marker: a comment that names a setter or a substitution, gives a pattern, or declares a template.
type field struct {
	position
	root       *yaml.Node
	path       []string
	key, value *yaml.Node // key is nil for an entry of a list

	name     string // the setter or substitution that a marker of kpt 0.x names
	pattern  string // the text after `# kpt-set:`
	template *templateMarker
}

// templateMarker is a `$kpt-template` marker.
type templateMarker struct {
	left, right string  // the delimiters, or "" for the default
	comment     *string // the comment that holds the marker
	text        string  // the marker as it is written there
}

// markedFields returns the fields of a document that have a marker, parents first.
func (s *scope) markedFields(d Document) []*field {
	var fields []*field
	var walk func(key, value *yaml.Node, path []string, comments ...*string)
	walk = func(key, value *yaml.Node, path []string, comments ...*string) {
		f := field{position: position{d.File, value.Line}, root: d.Root, key: key, value: value}
		if key != nil {
			f.line = key.Line
		}
		// The parser gives a comment above `- key:` to the entry, though it stands above the key.
		var aboveFirstKey []*string
		if node.IsMap(value) && len(value.Content) > 0 {
			aboveFirstKey = []*string{&value.HeadComment}
		} else {
			comments = append(comments, &value.HeadComment)
		}
		for _, comment := range append(comments, &value.LineComment) {
			for line := range strings.Lines(*comment) {
				s.readMarker(&f, comment, strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "#")))
			}
		}
		if f.name != "" || f.pattern != "" || f.template != nil {
			f.path = slices.Clone(path)
			fields = append(fields, &f)
		}
		for k, v := range node.Fields(value) {
			walk(k, v, append(path, k.Value), append(aboveFirstKey, &k.HeadComment, &k.LineComment)...)
			aboveFirstKey = nil
		}
		for _, item := range node.Items(value) {
			walk(nil, item, append(path, anyItem))
		}
	}
	walk(nil, d.Root, nil)
	return fields
}

// readMarker records in f what text, which is one line of comment, says about the field. Ordinary comments are skipped.
func (s *scope) readMarker(f *field, comment *string, text string) {
	if pattern, ok := strings.CutPrefix(text, "kpt-set:"); ok {
		f.pattern = strings.TrimSpace(pattern)
		if !placeholder.MatchString(f.pattern) {
			s.warn(f.position, "this kpt-set comment names no variable, so it is ignored; write it like # kpt-set: ${name}")
		}
		return
	}
	if !strings.HasPrefix(text, "{") {
		return
	}
	var marker map[string]any
	if err := json.Unmarshal([]byte(text), &marker); err != nil {
		if strings.Contains(text, "$kpt-") || strings.Contains(text, refPrefix+"io.k8s.cli.") {
			s.fail(f.position, `this marker is not one JSON object; write it like # {"$kpt-set":"name"}, with nothing else in the comment`)
		}
		return
	}
	get := func(key string) string {
		if marker[key] == nil {
			return ""
		}
		return fmt.Sprint(marker[key])
	}
	for _, key := range []string{"$kpt-set", "$openapi"} {
		if name := get(key); name != "" {
			f.name = name
		}
	}
	for _, prefix := range []string{setterPrefix, substitutionPrefix} {
		if name, ok := strings.CutPrefix(get("$ref"), refPrefix+prefix); ok {
			f.name = name
		}
	}
	if get("$kpt-template") == "true" {
		f.template = &templateMarker{get("$kpt-template-left-delimiter"), get("$kpt-template-right-delimiter"), comment, text}
	}
}
