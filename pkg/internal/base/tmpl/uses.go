package tmpl

import (
	"maps"
	"slices"
	"text/template/parse"
)

// Uses returns the keys of one top-level field of the data that the template refers to in any
// branch, sorted. whole reports that the template may read other keys of the field too, as
// when it ranges over the field or passes all the data to a function.
func (t *Template) Uses(field string) (keys []string, whole bool) {
	trees, err := t.parse() // parse again, since t.trees contain the hooks
	if err != nil {
		return nil, true
	}
	a := analysis{field: field, trees: trees, keys: map[string]bool{}, seen: map[invocation]bool{}}
	a.invoke(rootName, staticValue{location: atRoot})
	return slices.Sorted(maps.Keys(a.keys)), a.whole
}

// location says which part of the data a value is.
type location int

const (
	elsewhere location = iota // neither of the following
	atRoot                    // all the data
	atField                   // the field that Uses was asked about
)

// staticValue is what is known about a value without executing the template.
type staticValue struct {
	location location
	literal  *parse.StringNode // nil unless the value is a string literal
}

// invocation is a call of a named template. Each is analysed only once, so recursion ends.
type invocation struct {
	name string
	dot  location
}

// scope maps "." and the variables that are in scope to their values.
type scope map[string]staticValue

// analysis is the state of one call of Uses.
type analysis struct {
	field string
	trees map[string]*parse.Tree
	seen  map[invocation]bool
	keys  map[string]bool
	whole bool
}

// markUntracked notes that the values go where the analysis cannot follow them. If one of them
// is the field or all the data, the template may read any key.
func (a *analysis) markUntracked(values ...staticValue) {
	for _, value := range values {
		a.whole = a.whole || value.location != elsewhere
	}
}

func (a *analysis) invoke(name string, dot staticValue) {
	if call := (invocation{name, dot.location}); a.trees[name] != nil && !a.seen[call] {
		a.seen[call] = true
		dot.literal = nil
		a.block(a.trees[name].Root, scope{".": dot, "$": dot})
	}
}

func (a *analysis) block(list *parse.ListNode, s scope) {
	if list == nil {
		return
	}
	for _, n := range list.Nodes {
		switch n := n.(type) {
		case *parse.ActionNode:
			value := a.pipe(n.Pipe, s)
			if len(n.Pipe.Decl) == 0 {
				a.markUntracked(value) // the action prints the value
			}
		case *parse.IfNode:
			a.branch(&n.BranchNode, maps.Clone(s))
		case *parse.WithNode:
			a.branch(&n.BranchNode, maps.Clone(s))
		case *parse.RangeNode:
			a.branch(&n.BranchNode, maps.Clone(s))
		case *parse.TemplateNode:
			a.invoke(n.Name, a.pipe(n.Pipe, s))
		}
	}
}

func (a *analysis) branch(n *parse.BranchNode, s scope) {
	value := a.pipe(n.Pipe, s)
	body := maps.Clone(s)
	switch n.NodeType {
	case parse.NodeWith:
		body["."] = value
	case parse.NodeRange:
		a.markUntracked(value)
		body["."] = staticValue{}
		for _, variable := range n.Pipe.Decl {
			body[variable.Ident[0]] = staticValue{}
		}
	}
	a.block(n.List, body)
	a.block(n.ElseList, s)
}

func (a *analysis) pipe(pipe *parse.PipeNode, s scope) staticValue {
	if pipe == nil {
		return staticValue{}
	}
	var piped []staticValue
	for _, cmd := range pipe.Cmds {
		piped = []staticValue{a.command(cmd, piped, s)}
	}
	for _, variable := range pipe.Decl {
		if pipe.IsAssign {
			a.markUntracked(piped...) // the assignment outlives this block, and in a loop it affects earlier lines
		} else {
			s[variable.Ident[0]] = staticValue{location: piped[0].location} // forget a literal, since the variable may be reassigned
		}
	}
	return piped[0]
}

func (a *analysis) command(cmd *parse.CommandNode, piped []staticValue, s scope) staticValue {
	name, isCall := cmd.Args[0].(*parse.IdentifierNode)
	if !isCall {
		return a.operand(cmd.Args[0], s)
	}
	var args []staticValue
	for _, arg := range cmd.Args[1:] {
		args = append(args, a.operand(arg, s))
	}
	args = append(args, piped...)
	switch n := len(args); {
	case n > 0 && (name.Ident == "index" || name.Ident == "get"):
		return a.follow(args[0], args[1:])
	case n > 0 && name.Ident == "hasKey":
		a.follow(args[0], args[1:])
		return staticValue{}
	case n > 2 && name.Ident == "dig":
		a.markUntracked(args[n-2])
		return a.follow(args[n-1], args[:n-2])
	}
	a.markUntracked(args...)
	return staticValue{}
}

func (a *analysis) operand(n parse.Node, s scope) staticValue {
	switch n := n.(type) {
	case *parse.DotNode:
		return s["."]
	case *parse.FieldNode:
		return a.descend(s["."], n.Ident...)
	case *parse.VariableNode:
		return a.descend(s[n.Ident[0]], n.Ident[1:]...)
	case *parse.ChainNode:
		return a.descend(a.operand(n.Node, s), n.Field...)
	case *parse.PipeNode:
		return a.pipe(n, s)
	case *parse.StringNode:
		return staticValue{literal: n}
	}
	return staticValue{}
}

// follow is like descend for keys that are arguments, and so are known only if they are literals.
func (a *analysis) follow(from staticValue, keys []staticValue) staticValue {
	for _, key := range keys {
		if key.literal == nil {
			a.markUntracked(from)
			return staticValue{}
		}
		from = a.descend(from, key.literal.Text)
	}
	return from
}

// descend returns the value at a path of keys, and records a key that is read from the field.
func (a *analysis) descend(from staticValue, keys ...string) staticValue {
	for _, key := range keys {
		if from.location == atField {
			a.keys[key] = true
		}
		if from.location != atRoot || key != a.field {
			return staticValue{}
		}
		from = staticValue{location: atField}
	}
	return from
}
