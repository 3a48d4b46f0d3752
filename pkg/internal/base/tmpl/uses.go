package tmpl

import (
	"maps"
	"slices"
	"text/template/parse"
)

// Uses returns, sorted, the keys of a top-level field of the data that the
// template names, in any branch. whole says that it may reach any other key
// too, as when it ranges over the field or hands the root to a function.
func (t *Template) Uses(field string) (keys []string, whole bool) {
	trees, err := t.parse() // t.trees are rewritten
	if err != nil {
		return nil, true
	}
	u := usage{field: field, trees: trees, keys: map[string]bool{}, seen: map[invocation]bool{}}
	u.invoke(rootName, known{place: atRoot})
	return slices.Sorted(maps.Keys(u.keys)), u.whole
}

type place int

const (
	elsewhere place = iota
	atRoot
	atField
)

// known is what can be told of a value without executing the template.
type known struct {
	place   place
	literal *parse.StringNode
}

type invocation struct {
	name string
	dot  place
}

// scope maps the variables in sight, and ".", to their values.
type scope map[string]known

type usage struct {
	field string
	trees map[string]*parse.Tree
	seen  map[invocation]bool
	keys  map[string]bool
	whole bool
}

// escape notes that a value goes where it cannot be followed.
func (u *usage) escape(values ...known) {
	for _, value := range values {
		u.whole = u.whole || value.place != elsewhere
	}
}

func (u *usage) invoke(name string, dot known) {
	if call := (invocation{name, dot.place}); u.trees[name] != nil && !u.seen[call] {
		u.seen[call] = true
		dot.literal = nil
		u.block(u.trees[name].Root, scope{".": dot, "$": dot})
	}
}

func (u *usage) block(list *parse.ListNode, s scope) {
	if list == nil {
		return
	}
	for _, n := range list.Nodes {
		switch n := n.(type) {
		case *parse.ActionNode:
			if value := u.pipe(n.Pipe, s); len(n.Pipe.Decl) == 0 {
				u.escape(value)
			}
		case *parse.IfNode:
			u.branch(&n.BranchNode, maps.Clone(s))
		case *parse.WithNode:
			u.branch(&n.BranchNode, maps.Clone(s))
		case *parse.RangeNode:
			u.branch(&n.BranchNode, maps.Clone(s))
		case *parse.TemplateNode:
			u.invoke(n.Name, u.pipe(n.Pipe, s))
		}
	}
}

func (u *usage) branch(n *parse.BranchNode, s scope) {
	value := u.pipe(n.Pipe, s)
	body := maps.Clone(s)
	switch n.NodeType {
	case parse.NodeWith:
		body["."] = value
	case parse.NodeRange:
		u.escape(value)
		body["."] = known{}
		for _, variable := range n.Pipe.Decl {
			body[variable.Ident[0]] = known{}
		}
	}
	u.block(n.List, body)
	u.block(n.ElseList, s)
}

func (u *usage) pipe(pipe *parse.PipeNode, s scope) known {
	if pipe == nil {
		return known{}
	}
	var piped []known
	for _, cmd := range pipe.Cmds {
		piped = []known{u.command(cmd, piped, s)}
	}
	for _, variable := range pipe.Decl {
		if pipe.IsAssign {
			u.escape(piped...) // it outlives this block, and a loop carries it back
		} else {
			s[variable.Ident[0]] = known{place: piped[0].place} // a literal may be assigned over
		}
	}
	return piped[0]
}

func (u *usage) command(cmd *parse.CommandNode, piped []known, s scope) known {
	name, isCall := cmd.Args[0].(*parse.IdentifierNode)
	if !isCall {
		return u.operand(cmd.Args[0], s)
	}
	var args []known
	for _, arg := range cmd.Args[1:] {
		args = append(args, u.operand(arg, s))
	}
	args = append(args, piped...)
	switch n := len(args); {
	case n > 0 && (name.Ident == "index" || name.Ident == "get"):
		return u.follow(args[0], args[1:])
	case n > 0 && name.Ident == "hasKey":
		u.follow(args[0], args[1:])
		return known{}
	case n > 2 && name.Ident == "dig":
		u.escape(args[n-2])
		return u.follow(args[n-1], args[:n-2])
	}
	u.escape(args...)
	return known{}
}

func (u *usage) operand(n parse.Node, s scope) known {
	switch n := n.(type) {
	case *parse.DotNode:
		return s["."]
	case *parse.FieldNode:
		return u.descend(s["."], n.Ident...)
	case *parse.VariableNode:
		return u.descend(s[n.Ident[0]], n.Ident[1:]...)
	case *parse.ChainNode:
		return u.descend(u.operand(n.Node, s), n.Field...)
	case *parse.PipeNode:
		return u.pipe(n, s)
	case *parse.StringNode:
		return known{literal: n}
	}
	return known{}
}

func (u *usage) follow(from known, keys []known) known {
	for _, key := range keys {
		if key.literal == nil {
			u.escape(from)
			return known{}
		}
		from = u.descend(from, key.literal.Text)
	}
	return from
}

func (u *usage) descend(from known, keys ...string) known {
	for _, key := range keys {
		if from.place == atField {
			u.keys[key] = true
		}
		if from.place != atRoot || key != u.field {
			return known{}
		}
		from = known{place: atField}
	}
	return from
}
