package node

import (
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Index returns the entry of a list that a step of a path names, if n is one that has it.
func Index(n *yaml.Node, step string) (int, bool) {
	if !IsSeq(n) {
		return 0, false
	}
	i, err := strconv.Atoi(step)
	return i, err == nil && i >= 0 && i < len(n.Content)
}

// At is Get for a path of keys and list indexes.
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

// Address spells a path of keys and list indexes so that it outlasts a change of
// order: an entry that has a name goes by that, as in .containers[main].image.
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

// Overlap reports whether one address is the other, or lies within it.
func Overlap(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	rest, within := strings.CutPrefix(b, a)
	return within && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Changed returns the topmost addresses at which two canonical nodes differ.
func Changed(before, after *yaml.Node) []string { return changed(nil, "", before, after) }

func changed(found []string, address string, before, after *yaml.Node) []string {
	if before == nil || after == nil || before.Kind != after.Kind || before.Value != after.Value || before.Tag != after.Tag {
		return append(found, address)
	}
	steps, old := children(before)
	added, current := children(after)
	for _, step := range added {
		if old[step] == nil {
			steps = append(steps, step)
		}
	}
	for _, step := range steps {
		found = changed(found, address+step, old[step], current[step])
	}
	return found
}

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
