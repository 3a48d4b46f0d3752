package schema

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

// matchesType reports whether a node has the schema's type.
func (s *Schema) matchesType(n *yaml.Node) bool {
	switch {
	case s.IntOrString:
		return n.Tag == yaml.NodeTagString || s.isWholeNumber(n)
	case s.isQuantity():
		return n.Tag == yaml.NodeTagString || isNumber(n)
	}
	switch s.Type {
	case "object":
		return n.Kind == yaml.MappingNode
	case "array":
		return n.Kind == yaml.SequenceNode
	case "string":
		return n.Tag == yaml.NodeTagString
	case "boolean":
		return n.Tag == yaml.NodeTagBool
	case "integer":
		return s.isWholeNumber(n)
	case "number":
		return isNumber(n)
	}
	return true
}

func (s *Schema) isQuantity() bool { return !s.custom && s.Format == "quantity" }

func isNumber(n *yaml.Node) bool { return n.Tag == yaml.NodeTagInt || n.Tag == yaml.NodeTagFloat }

// isWholeNumber also accepts 2.0, which reaches the server as 2.
func (s *Schema) isWholeNumber(n *yaml.Node) bool {
	if n.Tag != yaml.NodeTagFloat {
		return n.Tag == yaml.NodeTagInt
	}
	f, err := strconv.ParseFloat(n.Value, 64)
	return err == nil && (s.ignored || f == math.Trunc(f))
}

var typeDescriptions = map[string]string{
	"object": "a mapping", "array": "a list", "string": "a string", "boolean": "true or false", "integer": "a whole number", "number": "a number",
}

// describeType words the type that the schema asks for.
func (s *Schema) describeType() string {
	switch {
	case s.IntOrString:
		return "a whole number or a string"
	case s.isQuantity():
		return "a quantity"
	}
	return typeDescriptions[s.Type]
}

// describeNode words the type that a node has.
func describeNode(n *yaml.Node) string {
	switch {
	case n.Kind == yaml.MappingNode:
		return "a mapping"
	case n.Kind == yaml.SequenceNode:
		return "a list"
	case n.Tag == yaml.NodeTagBool:
		return "a boolean"
	case n.Tag == yaml.NodeTagInt:
		return "a number"
	case n.Tag == yaml.NodeTagFloat:
		return "a decimal number"
	}
	return "a string"
}

// quotingHint returns advice for a node of the wrong type, if adding or removing quotes would correct it.
func (s *Schema) quotingHint(n *yaml.Node) string {
	_, err := strconv.ParseFloat(n.Value, 64)
	spellsNumber := err == nil && (s.Type == "integer" || s.Type == "number")
	spellsBoolean := s.Type == "boolean" && (n.Value == "true" || n.Value == "false")
	switch {
	case s.Type == "string" && n.Kind == yaml.ScalarNode:
		return "; put it in quotes"
	case n.Tag == yaml.NodeTagString && (spellsNumber || spellsBoolean):
		return "; remove the quotes"
	}
	return ""
}

func (w *walker) checkScalar(s *Schema, n *yaml.Node) {
	enumApplies := len(s.Enum) > 0 && (s.custom || n.Value != "")
	switch {
	case enumApplies && !slices.ContainsFunc(s.Enum, func(choice any) bool { return equalsEnumValue(choice, n) }):
		choices := make([]string, len(s.Enum))
		for i, choice := range s.Enum {
			choices[i] = fmt.Sprint(choice)
		}
		w.faultf(api.RuleValue, "%q is not allowed; %s", n.Value, names.Suggest(n.Value, choices))
	case n.Tag == yaml.NodeTagString:
		w.checkString(s, n.Value)
	case isNumber(n):
		w.checkNumber(s, n.Value)
	}
}

func equalsEnumValue(choice any, n *yaml.Node) bool {
	switch choice := choice.(type) {
	case string:
		return n.Tag == yaml.NodeTagString && n.Value == choice
	case bool:
		return n.Tag == yaml.NodeTagBool && n.Value == strconv.FormatBool(choice)
	case float64:
		f, err := strconv.ParseFloat(n.Value, 64)
		return isNumber(n) && err == nil && f == choice
	}
	return false
}

func (w *walker) checkString(s *Schema, text string) {
	switch {
	case s.isQuantity():
		if _, err := resource.ParseQuantity(strings.TrimSpace(text)); err != nil {
			w.faultf(api.RuleValue, "%q is not a quantity, such as 500m, 2 or 128Mi", text)
		}
	case s.Format == "byte" && !isBase64(text):
		w.faultf(api.RuleValue, "is not base64; encode it, with padding")
	case s.Format == "date-time" && !s.custom:
		if _, err := time.Parse(time.RFC3339, text); err != nil {
			w.faultf(api.RuleValue, "is not a time, such as 2026-01-31T12:00:00Z")
		}
	case s.pattern != nil && s.pattern() != nil && !s.pattern().MatchString(text):
		w.faultf(api.RuleValue, "must match %s", s.Pattern)
	case s.MinLength > 0 || s.MaxLength != nil:
		w.checkCount(utf8.RuneCountInString(text), s.MinLength, s.MaxLength, "characters")
	}
}

// isBase64 accepts what base64.StdEncoding does, without decoding it.
func isBase64(text string) bool {
	digits, padding := 0, 0
	for _, c := range []byte(text) {
		switch {
		case c == '\n' || c == '\r':
		case c == '=':
			padding++
		case padding == 0 && (c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '+' || c == '/'):
			digits++
		default:
			return false
		}
	}
	return padding <= 2 && (digits+padding)%4 == 0
}

func (w *walker) checkNumber(s *Schema, text string) {
	f, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
	case s.Minimum != nil && s.ExclusiveMinimum && f <= *s.Minimum:
		w.faultf(api.RuleValue, "must be more than %s", formatNumber(*s.Minimum))
	case s.Minimum != nil && f < *s.Minimum:
		w.faultf(api.RuleValue, "must be at least %s", formatNumber(*s.Minimum))
	case s.Maximum != nil && s.ExclusiveMaximum && f >= *s.Maximum:
		w.faultf(api.RuleValue, "must be less than %s", formatNumber(*s.Maximum))
	case s.Maximum != nil && f > *s.Maximum:
		w.faultf(api.RuleValue, "must be at most %s", formatNumber(*s.Maximum))
	case s.Format == "int32" && !s.custom && (f > math.MaxInt32 || f < math.MinInt32):
		// Server-side apply keeps the low 32 bits, and validates what is left.
		if s.IntOrString {
			w.faultf(api.RuleValue, "does not fit in 32 bits; the most is %d", math.MaxInt32)
			return
		}
		i, _ := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 10, 64)
		w.faultf(api.RuleValue, "does not fit in 32 bits, and would be read as %d; the most is %d", int32(i), math.MaxInt32)
		w.faults[len(w.faults)-1].Accepted = int32(i) >= 0 || !s.Unsigned
	}
}

func formatNumber(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }

func (w *walker) checkCount(count, least int, most *int, what string) {
	switch {
	case count < least:
		w.faultf(api.RuleValue, "has %d %s, and needs at least %d", count, what, least)
	case most != nil && count > *most:
		w.faultf(api.RuleValue, "has %d %s, and may have at most %d", count, what, *most)
	}
}
