package seal

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Shape turns the keys that a user gives for a kind of credential (git, docker
// or generic) into the keys that the Secret needs. It must happen before Encrypt:
// a sealed key cannot be renamed. Shaping its own result changes nothing.
func Shape(kind string, values map[string][]byte) (map[string][]byte, error) {
	switch kind {
	case "generic":
		return values, nil
	case "git":
		return shapeGit(values)
	case "docker":
		return shapeDocker(values)
	}
	return nil, fmt.Errorf("unknown type of credential %q: use git, docker or generic", kind)
}

// vocabulary lists the keys of one kind of credential.
type vocabulary struct {
	kind    string
	keys    []string
	aliases map[string]string
	// oneLine lists the keys whose values lose the trailing line end that editors and echo add.
	oneLine []string
}

// translate returns a copy of values with each alias replaced by its key. Only a password may be empty.
func (v vocabulary) translate(values map[string][]byte) (map[string][]byte, error) {
	translated := map[string][]byte{}
	givenAs := map[string]string{}
	for _, given := range slices.Sorted(maps.Keys(values)) {
		key, value := given, values[given]
		if target, isAlias := v.aliases[given]; isAlias {
			key = target
		}
		if !slices.Contains(v.keys, key) {
			known := slices.Concat(v.keys, slices.Sorted(maps.Keys(v.aliases)))
			return nil, fmt.Errorf("a %s credential has no key %q: use %s, or seal a generic credential", v.kind, given, strings.Join(known, ", "))
		}
		if other, taken := givenAs[key]; taken {
			return nil, fmt.Errorf("%s and %s are both stored as %s: give only one", other, given, key)
		}
		if slices.Contains(v.oneLine, key) {
			value = bytes.TrimRight(value, "\r\n")
		}
		if len(bytes.TrimSpace(value)) == 0 && given != "password" {
			return nil, fmt.Errorf("%s is empty: give it a value, or leave it out", given)
		}
		translated[key] = value
		givenAs[key] = given
	}
	return translated, nil
}

// hasAny reports whether values has one of the keys.
func hasAny(values map[string][]byte, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		_, found := values[key]
		return found
	})
}
