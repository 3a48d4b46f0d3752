package setters

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// maxSubstitution limits the bytes of a result, since substitutions that each repeat the next one grow exponentially.
const maxSubstitution = 1 << 20

// placeholder matches a ${name} in a pattern.
var placeholder = regexp.MustCompile(`\$\{([^}]+)\}`)

// set changes a field if a variable for it was given.
func (s *scope) set(f *field) {
	st := s.setters[f.name]
	switch {
	case s.substitutions[f.name] != nil && (st == nil || st.definition == nil):
		result, err := s.substitute(f, f.name, nil, map[string]substituted{})
		if err != nil {
			s.fail(s.inKptfile(s.substitutions[f.name]), "%v", err)
		} else if result.given {
			s.setScalar(f, result.text, "string")
		}
	case st != nil:
		s.setWhole(f, st)
	case f.pattern != "" && f.soleName() == "":
		s.setPattern(f)
	case f.pattern != "" && s.setters[f.soleName()] != nil:
		s.setWhole(f, s.setters[f.soleName()])
	}
}

// soleName returns the name if the field's pattern is exactly one ${name}, and "" otherwise.
func (f *field) soleName() string {
	if m := placeholder.FindStringSubmatch(f.pattern); m != nil && m[0] == f.pattern {
		return m[1]
	}
	return ""
}

// setWhole replaces a field's whole value, a scalar or a list, by that of a setter.
func (s *scope) setWhole(f *field, st *setter) {
	if !st.given {
		return
	}
	s.used[st.Name] = true
	takesList := node.IsSeq(f.current()) || st.IsList && node.IsNull(f.current())
	if !takesList {
		s.setScalar(f, s.singleValue(st, f.position), node.Text(st.definition, "type"))
		return
	}
	values := st.List
	if !st.IsList {
		values = []string{st.text()}
		// apply-setters takes a list as YAML text.
		if roots, err := node.Parse([]byte(st.Value)); f.pattern != "" && err == nil && len(roots) == 1 && node.IsSeq(roots[0]) {
			if slices.ContainsFunc(roots[0].Content, isCollection) {
				s.fail(f.position, "the variable %s must be a list of single values", st.Name)
			}
			values = itemTexts(roots[0])
		} else if f.pattern != "" && st.Value == "" {
			values = nil
		}
	}
	s.setList(f, values, node.Text(st.definition, "items", "type"))
}

// current returns what the field holds, also through an alias.
func (f *field) current() *yaml.Node { return cmp.Or(f.value.Alias, f.value) }

func isCollection(n *yaml.Node) bool { return node.IsMap(n) || node.IsSeq(n) }

func (s *scope) setScalar(f *field, text, declared string) {
	if isCollection(f.current()) {
		s.fail(f.position, "this comment sets a single value, and marks a mapping or a list; move it to the value that it is meant for")
		return
	}
	if tag := s.tagFor(f, f.path, f.current(), text, declared); tag != yaml.NodeTagString {
		replace(f.value, &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: text})
	} else {
		setString(f.value, text)
	}
}

func (s *scope) setList(f *field, values []string, declared string) {
	old := node.Items(f.current())
	if slices.ContainsFunc(old, isCollection) {
		s.fail(f.position, "this comment sets a list of single values, and marks a list of mappings or lists; move it to the value that it is meant for")
		return
	}
	former := quoted("")
	if len(old) > 0 {
		former = old[0]
	}
	list := quotedList(values)
	for _, item := range list.Content {
		if tag := s.tagFor(f, append(slices.Clip(f.path), anyItem), former, item.Value, declared); tag != yaml.NodeTagString {
			item.Tag, item.Style = tag, 0
		}
		if i := slices.IndexFunc(old, func(o *yaml.Node) bool { return o.Value == item.Value }); i >= 0 {
			item.HeadComment, item.LineComment = old[i].HeadComment, old[i].LineComment
		}
	}
	replace(f.value, list)
	// The printer keeps a line comment in place only if it is on the key of a block list, or on the value of a flow list.
	if f.key == nil || len(values) == 0 {
		f.value.Style = yaml.FlowStyle
	}
	if f.key != nil {
		comment := cmp.Or(f.key.LineComment, f.value.LineComment)
		f.key.LineComment, f.value.LineComment = comment, ""
		if len(values) == 0 {
			f.key.LineComment, f.value.LineComment = "", comment
		}
	}
}

// replace changes a node's value, and keeps its comments, anchor and line.
func replace(n, with *yaml.Node) {
	n.Kind, n.Tag, n.Style, n.Value, n.Content, n.Alias = with.Kind, with.Tag, with.Style, with.Value, with.Content, nil
}

// setString makes n a string, in its former style where that is safe.
func setString(n *yaml.Node, text string) {
	with := node.String(text)
	quotes := n.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
	if quotes != 0 && !strings.Contains(text, "\n") {
		with.Style = quotes
	}
	// A literal block whose template ends by rendering another block ends in two line breaks. It stays a
	// block if it would be safe with one break; the code that prints the document checks the result.
	wasBlock := n.Style == yaml.LiteralStyle
	if wasBlock && strings.HasSuffix(text, "\n") && node.String(strings.TrimRight(text, "\n")+"\n").Style == yaml.LiteralStyle {
		with.Style = yaml.LiteralStyle
	}
	replace(n, with)
}

// substituted is the result of a substitution.
type substituted struct {
	text  string
	given bool // whether any of the text comes from a variable, and not from a default
}

// substitute evaluates a substitution of kpt 0.x. trail has the substitutions that led
// to it, so that a cycle is found, and done has the results so far.
func (s *scope) substitute(f *field, name string, trail []string, done map[string]substituted) (result substituted, err error) {
	if known, ok := done[name]; ok {
		return known, nil
	}
	isCycle := slices.Contains(trail, name)
	trail = append(trail, name)
	if isCycle {
		return result, fmt.Errorf("substitutions refer to each other: %s; break the cycle", strings.Join(trail, " → "))
	}
	fields := node.Get(s.substitutions[name], "x-k8s-cli", "substitution")
	pattern := node.Text(fields, "pattern")
	values := slices.Clone(node.Items(node.Get(fields, "values")))
	// Longer markers are replaced first, in case one marker starts with another.
	slices.SortStableFunc(values, func(a, b *yaml.Node) int { return len(node.Text(b, "marker")) - len(node.Text(a, "marker")) })
	var pairs []string
	size := len(pattern)
	for _, value := range values {
		marker, ref := node.Text(value, "marker"), node.Text(value, "ref")
		setterName, isSetter := strings.CutPrefix(ref, refPrefix+setterPrefix)
		inner, isSubstitution := strings.CutPrefix(ref, refPrefix+substitutionPrefix)
		var part substituted
		switch st := s.setters[setterName]; {
		case marker == "":
			return result, fmt.Errorf("the substitution %s has a value without a marker; add it", name)
		case isSetter && st != nil:
			part = substituted{s.singleValue(st, f.position), st.given}
			s.used[st.Name] = true
		case isSubstitution && s.substitutions[inner] != nil:
			if part, err = s.substitute(f, inner, trail, done); err != nil {
				return result, err
			}
		default:
			return result, fmt.Errorf("the substitution %s refers to %q, which the Kptfile does not define; correct the ref", name, ref)
		}
		size += strings.Count(pattern, marker) * len(part.text)
		if size > maxSubstitution {
			return result, fmt.Errorf("the substitution %s grows beyond %d bytes; nest fewer", name, maxSubstitution)
		}
		pairs = append(pairs, marker, part.text)
		result.given = result.given || part.given
	}
	result.text = strings.NewReplacer(pairs...).Replace(pattern)
	done[name] = result
	return result, nil
}

// noteFormerValues notes, before anything is set, the value of each field whose pattern is a single ${name}.
// setPattern uses these values to split a field that is otherwise ambiguous.
func (s *scope) noteFormerValues(fields []*field) {
	s.formerValues = map[string]string{}
	for _, f := range fields {
		if name := f.soleName(); name != "" && f.value.Kind == yaml.ScalarNode {
			s.formerValues[name] = f.value.Value
		}
	}
}

// setPattern fills in a pattern such as ${image}:${tag}. A name without a value
// keeps its part of the field, as in kpt.
func (s *scope) setPattern(f *field) {
	var given bool
	var unknown []string
	for _, m := range placeholder.FindAllStringSubmatch(f.pattern, -1) {
		if st := s.setters[m[1]]; st == nil {
			unknown = append(unknown, m[1])
		} else if st.given {
			given = true
			s.used[st.Name] = true
		}
	}
	if !given {
		return
	}
	fill := func(parts map[string]string) string {
		return placeholder.ReplaceAllStringFunc(f.pattern, func(ref string) string {
			name := ref[2 : len(ref)-1]
			if st := s.setters[name]; st != nil {
				return s.singleValue(st, f.position)
			}
			return parts[name]
		})
	}
	if len(unknown) == 0 {
		s.setScalar(f, fill(nil), "")
		return
	}
	// The split is unambiguous if greedy and lazy matching give the same result.
	for _, known := range []map[string]string{nil, s.formerValues} {
		greedy, lazy := f.split("(.*)", known), f.split("(.*?)", known)
		if greedy != nil && fill(greedy) == fill(lazy) {
			s.setScalar(f, fill(greedy), "")
			return
		}
	}
	s.fail(f.position, "cannot tell which part of this value is %s in %s; add a variable for that too", strings.Join(unknown, " and "), f.pattern)
}

// split returns the part of the field's value that each name of the pattern stands for, or nil if the value
// does not match. A name in known matches only its value there; any other name matches the wildcard.
func (f *field) split(wildcard string, known map[string]string) map[string]string {
	literals, placeholders := placeholder.Split(f.pattern, -1), placeholder.FindAllStringSubmatch(f.pattern, -1)
	expression := "(?s)^" + regexp.QuoteMeta(literals[0])
	for i, m := range placeholders {
		part := wildcard
		if text, ok := known[m[1]]; ok {
			part = "(" + regexp.QuoteMeta(text) + ")"
		}
		expression += part + regexp.QuoteMeta(literals[i+1])
	}
	compiled, err := regexp.Compile(expression + "$")
	if err != nil {
		return nil
	}
	match := compiled.FindStringSubmatch(f.current().Value)
	if match == nil {
		return nil
	}
	parts := map[string]string{}
	for i, m := range placeholders {
		parts[m[1]] = match[i+1]
	}
	return parts
}
