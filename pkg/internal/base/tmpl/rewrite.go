package tmpl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

const maxSourceShown = 60

// rewriter inserts calls of the hooks in execution.go into a template's syntax trees, and
// collects the functions that the template calls.
type rewriter struct {
	template *Template
	custom   map[string]any
	steps    int // the cost of the current block, not counting the blocks inside it
	err      error
}

func (w *rewriter) fail(at parse.Node, err error) {
	if w.err == nil {
		w.err = w.template.withLine(1+strings.Count(w.template.text[:at.Position()], "\n"), err)
	}
}

func (w *rewriter) tree(tree *parse.Tree) {
	root := tree.Root
	w.block(root)
	root.Nodes = slices.Concat([]parse.Node{action(root.Pos, hookEnter)}, root.Nodes, []parse.Node{action(root.Pos, hookLeave)})
}

// block rewrites a list of statements, and puts a hook in front that spends the steps of them all.
func (w *rewriter) block(list *parse.ListNode) {
	if list == nil {
		return
	}
	outer := w.steps
	w.steps = 1
	for _, n := range list.Nodes {
		w.statement(n)
	}
	steps := &parse.NumberNode{NodeType: parse.NodeNumber, IsInt: true, Int64: int64(w.steps), Text: strconv.Itoa(w.steps)}
	list.Nodes = slices.Insert(list.Nodes, 0, parse.Node(action(list.Pos, hookStep, steps)))
	w.steps = outer
}

func (w *rewriter) statement(n parse.Node) {
	w.steps++
	switch n := n.(type) {
	case *parse.ActionNode:
		if len(n.Pipe.Decl) > 0 {
			w.pipe(n.Pipe)
		} else {
			w.pipeInto(n.Pipe, hookPrint)
		}
	case *parse.IfNode:
		w.pipe(n.Pipe)
		w.branches(&n.BranchNode)
	case *parse.WithNode:
		w.pipe(n.Pipe)
		w.branches(&n.BranchNode)
	case *parse.RangeNode:
		w.pipeInto(n.Pipe, hookRange)
		w.branches(&n.BranchNode)
	case *parse.TemplateNode:
		if n.Pipe != nil {
			w.pipe(n.Pipe)
		}
	}
}

func (w *rewriter) branches(n *parse.BranchNode) {
	w.block(n.List)
	w.block(n.ElseList)
}

// pipeInto appends a hook to a pipeline. The hook gets the pipeline's source text and its result.
func (w *rewriter) pipeInto(pipe *parse.PipeNode, hook string) {
	text := sourceText(&parse.PipeNode{Cmds: pipe.Cmds})
	w.pipe(pipe)
	pipe.Cmds = append(pipe.Cmds, command(pipe.Pos, hook, literal(text)))
}

func (w *rewriter) pipe(pipe *parse.PipeNode) {
	for i, cmd := range pipe.Cmds {
		name, isCall := cmd.Args[0].(*parse.IdentifierNode)
		if !isCall && (i > 0 || len(cmd.Args) > 1) {
			w.fail(cmd, fmt.Errorf("%s is not a function, and takes no arguments", sourceText(cmd.Args[0])))
		}
		if isCall && name.Ident == "index" && len(cmd.Args) > 1 {
			indexed := sourceText(cmd.Args[1])
			w.operands(cmd.Args[1:])
			*cmd = *command(cmd.Pos, hookLookup, append([]parse.Node{literal(indexed)}, cmd.Args[1:]...)...)
			continue
		}
		w.operands(cmd.Args)
	}
}

func (w *rewriter) operands(nodes []parse.Node) {
	for i, n := range nodes {
		nodes[i] = w.operand(n)
	}
}

func (w *rewriter) operand(n parse.Node) parse.Node {
	w.steps++
	switch n := n.(type) {
	case *parse.DotNode:
		return lookupCall(".", n, nil)
	case *parse.FieldNode:
		return lookupCall(".", &parse.DotNode{NodeType: parse.NodeDot, Pos: n.Pos}, n.Ident)
	case *parse.VariableNode:
		return lookupCall(n.Ident[0], &parse.VariableNode{NodeType: parse.NodeVariable, Pos: n.Pos, Ident: n.Ident[:1]}, n.Ident[1:])
	case *parse.ChainNode:
		text := sourceText(n.Node)
		return lookupCall(text, w.operand(n.Node), n.Field)
	case *parse.PipeNode:
		w.pipe(n)
	case *parse.StringNode:
		w.steps += len(n.Text) / bytesPerStep
	case *parse.IdentifierNode:
		w.useFunction(n)
	}
	return n
}

func (w *rewriter) useFunction(name *parse.IdentifierNode) {
	if slices.Contains(operators, name.Ident) {
		return
	}
	f, err := findFunction(name.Ident, w.custom)
	if err != nil {
		w.fail(name, err)
		return
	}
	w.template.functions[name.Ident] = f
	w.template.mutates = w.template.mutates || f.mutates
}

// sourceText returns a node as the author wrote it, shortened for an error message. It must be
// called before the node is rewritten, or the text would show the hooks.
func sourceText(n parse.Node) string {
	text := n.String()
	if runes := []rune(text); len(runes) > maxSourceShown {
		text = string(runes[:maxSourceShown]) + "…"
	}
	if pipe, ok := n.(*parse.PipeNode); ok && (len(pipe.Cmds) > 1 || len(pipe.Cmds[0].Args) > 1) {
		return "(" + text + ")"
	}
	return text
}

func lookupCall(text string, from parse.Node, keys []string) parse.Node {
	args := []parse.Node{literal(text), from}
	for _, key := range keys {
		args = append(args, literal(key))
	}
	return action(from.Position(), hookLookup, args...).Pipe
}

func action(at parse.Pos, hook string, args ...parse.Node) *parse.ActionNode {
	pipe := &parse.PipeNode{NodeType: parse.NodePipe, Pos: at, Cmds: []*parse.CommandNode{command(at, hook, args...)}}
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: at, Pipe: pipe}
}

func command(at parse.Pos, hook string, args ...parse.Node) *parse.CommandNode {
	name := parse.NewIdentifier(hook).SetPos(at)
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: append([]parse.Node{name}, args...)}
}

func literal(text string) parse.Node {
	return &parse.StringNode{NodeType: parse.NodeString, Quoted: strconv.Quote(text), Text: text}
}
