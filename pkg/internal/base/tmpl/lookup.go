package tmpl

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const maxKeysShown = 20

// lookup follows a path of keys from value. source is the template's text for value, for error messages.
func lookup(source string, value any, keys []any) (any, error) {
	value = normalize(value)
	for i, key := range keys {
		next, ok := child(value, key)
		if !ok {
			return nil, missingKeyError(source, keys[:i], value, key)
		}
		value = normalize(next)
	}
	return value, nil
}

func child(parent, key any) (any, bool) {
	switch p := parent.(type) {
	case map[string]any:
		if name, ok := key.(string); ok {
			value, found := p[name]
			return value, found
		}
	case []any:
		if i, ok := asInteger(key); ok && i >= 0 && i < len(p) {
			return p[i], true
		}
	}
	return nil, false
}

// missingKeyError explains why parent, which lookup reached by the keys in walked, has no such key.
func missingKeyError(source string, walked []any, parent, key any) error {
	path := strings.TrimSuffix(source, ".")
	for _, step := range walked {
		path += pathStep(step)
	}
	parentPath := cmp.Or(path, "the dot")
	name, isName := key.(string)
	if _, isIndex := asInteger(key); !isName && !isIndex {
		return fmt.Errorf("a key of %s must be a string or an integer, not %s", parentPath, describe(key))
	}
	var detail string
	switch p := parent.(type) {
	case map[string]any:
		if !isName {
			return fmt.Errorf("%s is a map, whose keys are strings; quote the key %v", parentPath, key)
		}
		detail = listKeys(p)
	case []any:
		return fmt.Errorf("%s%s is missing: %s is a list of length %d", path, pathStep(key), parentPath, len(p))
	case nil:
		detail = "is null"
	default:
		return fmt.Errorf("%s%s is missing: %s is %s, not a map", path, pathStep(key), parentPath, describe(p))
	}
	return fmt.Errorf("%s%s is missing: %s %s; for a default, use dig %q DEFAULT MAP, get or hasKey",
		path, pathStep(key), parentPath, detail, name)
}

func pathStep(key any) string {
	if name, ok := key.(string); ok {
		return "." + name
	}
	return fmt.Sprintf("[%v]", key)
}

func listKeys(m map[string]any) string {
	if len(m) == 0 {
		return "has no keys"
	}
	names := slices.Sorted(maps.Keys(m))
	if more := len(names) - maxKeysShown; more > 0 {
		names = append(names[:maxKeysShown], fmt.Sprintf("and %d more", more))
	}
	return "has " + strings.Join(names, ", ")
}

// dig is like Sprig's, except that a null along the path also gives the default.
func dig(args ...any) (any, error) {
	if len(args) < 3 {
		return nil, errors.New("needs keys, a default and a map")
	}
	path, fallback, value := args[:len(args)-2], args[len(args)-2], args[len(args)-1]
	for _, key := range path {
		name, ok := key.(string)
		if !ok {
			return nil, fmt.Errorf("a key must be a string, not %s", describe(key))
		}
		m, ok := normalize(value).(map[string]any)
		if !ok && value != nil {
			return nil, fmt.Errorf("cannot look for %q in %s", name, describe(value))
		}
		if value, ok = m[name]; !ok {
			return fallback, nil
		}
	}
	return value, nil
}
