package seal

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

var (
	withoutSeparators = strings.NewReplacer("-", "", "_", "")
	asVariable        = strings.NewReplacer(".", "_", "-", "_")
)

// property looks up a dotted path as Spring does: one YAML key may hold several steps
// of the path, and tokenFile, token-file and token_file are the same name.
func property(n *yaml.Node, path string) *yaml.Node {
	relaxed := func(name string) string { return strings.ToLower(withoutSeparators.Replace(name)) }
	path = relaxed(path)
	for key, value := range node.Fields(n) {
		name := relaxed(key.Value)
		if name == path {
			return value
		}
		if rest, below := strings.CutPrefix(path, name+"."); below {
			if found := property(value, rest); found != nil {
				return found
			}
		}
	}
	return nil
}

// expandPlaceholders fills in ${NAME} and ${NAME:default}. As in Spring, a
// default may hold placeholders, ${a.b} also reads A_B, and a "${" that is never
// closed is plain text.
func expandPlaceholders(text string, getenv func(string) string) (string, error) {
	var out strings.Builder
	for rest := text; ; {
		before, inside, after, found := cutPlaceholder(rest)
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		name, fallback, hasFallback := strings.Cut(inside, ":")
		variable := strings.ToUpper(asVariable.Replace(name))
		value := cmp.Or(getenv(name), getenv(variable))
		switch {
		case value != "":
		case hasFallback:
			var err error
			if value, err = expandPlaceholders(fallback, getenv); err != nil {
				return "", err
			}
		case name == variable || text == "${"+name+"}":
			return "", fmt.Errorf("the environment variable %s is not set: export it", variable)
		default:
			// Do not quote the name: it may be part of a password that only looks like a placeholder.
			return "", errors.New("a ${...} in it names an environment variable that is not set: export it, or " + sealByHand)
		}
		out.WriteString(value)
		rest = after
	}
}

// cutPlaceholder cuts text around its first ${...}, minding nested braces.
func cutPlaceholder(text string) (before, inside, after string, found bool) {
	before, rest, _ := strings.Cut(text, "${")
	depth := 0
	for i, r := range rest {
		switch {
		case r == '{':
			depth++
		case r == '}' && depth == 0:
			return before, rest[:i], rest[i+1:], true
		case r == '}':
			depth--
		}
	}
	return text, "", "", false
}
