package node

import (
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Index reads one step of a path as a list index, and reports whether n is a list with that entry.
func Index(n *yaml.Node, step string) (int, bool) {
	if !IsSeq(n) {
		return 0, false
	}
	i, err := strconv.Atoi(step)
	return i, err == nil && i >= 0 && i < len(n.Content)
}

// At is like Get, but the path may also hold list indexes.
func At(n *yaml.Node, path ...string) *yaml.Node {
	for _, step := range path {
		if i, isEntry := Index(n, step); isEntry {
			n = n.Content[i]
		} else {
			n = Get(n, step)
		}
	}
	return n
}

// Address writes a path of keys and list indexes in a form that stays valid when a list is
// reordered: an entry with a name field is identified by that name, as in
// .containers[main].image.
func Address(n *yaml.Node, path ...string) string {
	var address strings.Builder
	for _, step := range path {
		if i, isEntry := Index(n, step); isEntry {
			address.WriteString(entryStep(n, i))
		} else {
			address.WriteString("." + step)
		}
		n = At(n, step)
	}
	return address.String()
}

func entryStep(list *yaml.Node, i int) string {
	if name := Text(list.Content[i], "name"); name != "" {
		return "[" + name + "]"
	}
	return "[" + strconv.Itoa(i) + "]"
}

// Overlap reports whether two addresses are equal, or one lies inside the other.
func Overlap(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	rest, within := strings.CutPrefix(b, a)
	return within && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Changed returns the topmost addresses at which two canonical nodes differ.
func Changed(before, after *yaml.Node) []string { return appendChanged(nil, "", before, after) }

func appendChanged(found []string, address string, before, after *yaml.Node) []string {
	if before == nil || after == nil || before.Kind != after.Kind || before.Value != after.Value || before.Tag != after.Tag {
		return append(found, address)
	}
	steps, beforeChildren := children(before)
	afterSteps, afterChildren := children(after)
	for _, step := range afterSteps {
		if beforeChildren[step] == nil {
			steps = append(steps, step)
		}
	}
	for _, step := range steps {
		found = appendChanged(found, address+step, beforeChildren[step], afterChildren[step])
	}
	return found
}

// children returns the address step of each child of n, in order, and the child at each step.
func children(n *yaml.Node) (steps []string, byStep map[string]*yaml.Node) {
	byStep = make(map[string]*yaml.Node, len(n.Content))
	add := func(step string, child *yaml.Node) {
		if byStep[step] == nil {
			steps = append(steps, step)
		}
		byStep[step] = child
	}
	for key, value := range Fields(n) {
		add("."+key.Value, value)
	}
	for i, item := range Items(n) {
		add(entryStep(n, i), item)
	}
	return steps, byStep
}
