// Package tmpl is the one template engine: Go's text/template with the pure
// part of Sprig. A missing value is an error, a runaway is stopped, and the
// caller's data never changes.
//
// Parse rewrites the tree so that lookups, printing and loops go through
// hooks (rewrite.go). Each execution binds the hooks, and the functions that
// the template names, to its Budget (run.go).
package tmpl

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"
)

// rootName names the outermost template. Errors are stripped of it.
const rootName = "<text>"

// Options are the choices of a template's user.
type Options struct {
	// Left and Right are the delimiters; empty means {{ and }}.
	Left, Right string
	// Funcs adds functions, or replaces those of Sprig. Each returns a value,
	// or a value and an error, which is passed on in its own words.
	Funcs map[string]any
}

// Template is a parsed template. It is safe for concurrent use.
type Template struct {
	text, left, right string
	trees             map[string]*parse.Tree
	functions         map[string]function // only those that the text names
	singleAction      bool
	mutates           bool
}

// Parse parses text, and refuses a function that is not offered.
func Parse(text string, options Options) (*Template, error) {
	t := &Template{text: text, left: options.Left, right: options.Right, functions: map[string]function{}}
	var err error
	if t.trees, err = t.parse(); err != nil {
		return nil, t.explain(err)
	}
	if nodes := t.trees[rootName].Root.Nodes; len(nodes) == 1 {
		action, ok := nodes[0].(*parse.ActionNode)
		t.singleAction = ok && len(action.Pipe.Decl) == 0
	}
	w := rewriter{template: t, custom: options.Funcs}
	for _, name := range slices.Sorted(maps.Keys(t.trees)) {
		w.tree(t.trees[name])
	}
	if w.err != nil {
		return nil, w.err
	}
	return t, nil
}

func (t *Template) parse() (map[string]*parse.Tree, error) {
	trees := map[string]*parse.Tree{}
	root := parse.New(rootName)
	root.Mode = parse.SkipFuncCheck // the rewriter checks, with better words
	_, err := root.Parse(t.text, t.left, t.right, trees)
	return trees, err
}

// Text executes the template on data, which is maps, slices and scalars.
func (t *Template) Text(data any) (string, error) { return t.TextWithin(NewBudget(), data) }

// TextWithin is Text on a budget that several executions share. A custom
// function that executes a template must pass on its caller's budget.
func (t *Template) TextWithin(budget *Budget, data any) (string, error) {
	r := run{budget: budget}
	if err := t.execute(&r, data); err != nil {
		return "", err
	}
	return r.output.String(), nil
}

// Value returns the value of a template that is exactly one action, and the
// text of any other. A value shares nothing with data, and is made of nil,
// bool, int, int64, float64, string, []any and map[string]any; an integer in
// data that is too large for int64 stays a uint64.
func (t *Template) Value(data any) (any, error) {
	r := run{budget: NewBudget(), keepValue: t.singleAction}
	if err := t.execute(&r, data); err != nil {
		return nil, err
	}
	if t.singleAction {
		return r.value, nil
	}
	return r.output.String(), nil
}

func (t *Template) execute(r *run, data any) error {
	defer func(depth int) { r.budget.depth = depth }(r.budget.depth)
	if err := r.budget.step(setupSteps + len(t.text)/bytesPerStep); err != nil {
		return err
	}
	if t.mutates {
		data = clone(data)
	}
	// text/template binds functions to a set of templates, not to an
	// execution. So each execution makes its own set around the shared trees.
	set := template.New(rootName).Funcs(r.bind(t.functions))
	for name, tree := range t.trees {
		if _, err := set.AddParseTree(name, tree); err != nil {
			return t.explain(err)
		}
	}
	if err := set.Execute(r, data); err != nil {
		return t.explain(err)
	}
	return nil
}

// onLine adds the line to an error, where the template has several.
func (t *Template) onLine(line int, err error) error {
	if line == 0 || !strings.Contains(strings.TrimSpace(t.text), "\n") {
		return err
	}
	return fmt.Errorf("line %d of the template: %w", line, err)
}

// Defined returns a template that the text defines.
func (t *Template) Defined(name string) (*Template, error) {
	if t.trees[name] == nil {
		return nil, fmt.Errorf("no template named %q is defined", name)
	}
	defined := *t
	defined.trees, defined.singleAction = maps.Clone(t.trees), false
	defined.trees[rootName] = t.trees[name]
	return &defined, nil
}
