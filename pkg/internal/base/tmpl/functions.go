package tmpl

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"
)

// keelsonFunctions holds the functions that Sprig lacks, and replacements for those of Sprig's
// that depend on map order or give a wrong answer without an error.
var keelsonFunctions = map[string]any{
	"index":     func(from any, keys ...any) (any, error) { return lookup("(…)", from, keys) },
	"len":       length,
	"print":     fmt.Sprint,
	"println":   fmt.Sprintln,
	"printf":    printf,
	"html":      template.HTMLEscaper,
	"js":        template.JSEscaper,
	"urlquery":  template.URLQueryEscaper,
	"required":  required,
	"fail":      func(message string) (any, error) { return nil, authorError(message) },
	"toYaml":    toYAML,
	"fromJson":  fromJSON,
	"dig":       dig,
	"dict":      dict,
	"keys":      sortedKeys,
	"values":    sortedValues,
	"deepCopy":  clone,
	"typeOf":    typeOf,
	"semver":    parseVersion,
	"atoi":      func(text string) (int64, error) { return parseInteger(text, 10) },
	"toDecimal": func(octal any) (int64, error) { return parseInteger(fmt.Sprint(octal), 8) },
	"b64dec":    base64Decode,
	"b32dec":    base32Decode,
	"deepEqual": equal,
	"has":       func(item any, list []any) bool { return contains(list, item) },
	"without":   without,
	"uniq":      uniq,
}

// authorError is a message that the template's author wrote, for fail or required.
type authorError string

func (e authorError) Error() string { return string(e) }

func required(message string, value any) (any, error) {
	if value == nil || value == "" {
		return nil, authorError(message)
	}
	return value, nil
}

func length(value any) (int, error) {
	switch value.(type) {
	case string, []any, map[string]any:
		return reflect.ValueOf(value).Len(), nil
	}
	return 0, fmt.Errorf("%s has no length", describe(value))
}

func printf(format string, args ...any) (string, error) {
	// fmt returns no error for a format that does not fit. It writes this mark into the result.
	const mark = "%!"
	text := fmt.Sprintf(format, args...)
	if strings.Contains(text, mark) && !strings.Contains(format+fmt.Sprint(args...), mark) {
		return "", fmt.Errorf("the format %q does not fit the number or types of its arguments; %%v prints any type", format)
	}
	return text, nil
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

// fromJSON decodes integers as integers, where Sprig's function makes floats of them.
func fromJSON(text string) (any, error) {
	// Unmarshal refuses text after the first value, which a Decoder would ignore.
	var checked json.RawMessage
	if err := json.Unmarshal([]byte(text), &checked); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var value any
	err := decoder.Decode(&value)
	return clone(value), err
}

func dict(pairs ...any) (map[string]any, error) {
	if len(pairs)%2 != 0 {
		return nil, errors.New("the last key has no value")
	}
	m := make(map[string]any, len(pairs)/2)
	for pair := range slices.Chunk(pairs, 2) {
		switch pair[0].(type) {
		case nil, []any, map[string]any:
			return nil, fmt.Errorf("a key must be a string, not %s", describe(pair[0]))
		}
		m[fmt.Sprint(pair[0])] = pair[1]
	}
	return m, nil
}

func sortedKeys(dicts ...map[string]any) []string {
	var keys []string
	for _, m := range dicts {
		keys = slices.AppendSeq(keys, maps.Keys(m))
	}
	slices.Sort(keys)
	return keys
}

func sortedValues(m map[string]any) []any {
	values := make([]any, 0, len(m))
	for _, key := range sortedKeys(m) {
		values = append(values, m[key])
	}
	return values
}

func typeOf(value any) string {
	if value == nil {
		return "nil"
	}
	return fmt.Sprintf("%T", value)
}

// parseVersion returns a map where Sprig returns a struct, because lookup cannot call methods.
func parseVersion(text string) (map[string]any, error) {
	v, err := semver.NewVersion(text)
	if err != nil {
		return nil, err
	}
	return map[string]any{
		"Major": v.Major(), "Minor": v.Minor(), "Patch": v.Patch(),
		"Prerelease": v.Prerelease(), "Metadata": v.Metadata(), "Original": v.Original(), "String": v.String(),
	}, nil
}

func parseInteger(text string, base int) (int64, error) {
	n, err := strconv.ParseInt(text, base, 64)
	if err != nil {
		return 0, fmt.Errorf("the argument is no integer in base %d", base)
	}
	return n, nil
}

func base64Decode(text string) (string, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	return string(data), err
}

func base32Decode(text string) (string, error) {
	data, err := base32.StdEncoding.DecodeString(text)
	return string(data), err
}

// equal compares deeply, and numbers by value: a literal is an int, while the data may hold an int64.
func equal(a, b any) bool {
	a, b = normalize(a), normalize(b)
	switch a := a.(type) {
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, equal)
	}
	if x, ok := asInteger(a); ok {
		y, ok := asInteger(b)
		return ok && x == y
	}
	return a == b
}

func contains(list []any, item any) bool {
	return slices.ContainsFunc(list, func(other any) bool { return equal(item, other) })
}

func without(list []any, unwanted ...any) []any {
	return slices.DeleteFunc(slices.Clone(list), func(item any) bool { return contains(unwanted, item) })
}

func uniq(list []any) []any {
	var kept []any
	for _, item := range list {
		if !contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}
