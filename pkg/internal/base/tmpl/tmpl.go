// Package tmpl is Keelson's one template engine: Go's text/template with those Sprig functions
// that give the same result on every run. A missing value is an error, a template that exceeds
// its Budget is stopped, and the caller's data never changes.
//
// text/template has no options for most of this. So Parse rewrites the syntax tree to send
// lookups, printing and loops through hook functions (rewrite.go). Each execution then binds
// the hooks, and the functions that the template calls, to its Budget (execution.go).
package tmpl

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"
)

// rootName is the name of the outermost template. It is removed from error messages.
const rootName = "<text>"

// Options configure Parse.
type Options struct {
	// Left and Right are the delimiters; empty means {{ and }}.
	Left, Right string
	// Funcs adds functions, or replaces built-in ones. Each returns a value, or a value and an
	// error. Such an error is passed on without rewording.
	Funcs map[string]any
}

// Template is a parsed template. It is safe for concurrent use.
type Template struct {
	text, left, right string
	trees             map[string]*parse.Tree
	functions         map[string]function // only the functions that the text calls
	singleAction      bool                // the text is exactly one action, which declares no variable
	mutates           bool                // the text calls a function that changes a map
}

// Parse parses text, and refuses a call of any function that is unknown or not allowed.
func Parse(text string, options Options) (*Template, error) {
	t := &Template{text: text, left: options.Left, right: options.Right, functions: map[string]function{}}
	var err error
	if t.trees, err = t.parse(); err != nil {
		return nil, t.reword(err)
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
	root.Mode = parse.SkipFuncCheck // the rewriter checks function names, and has better messages
	_, err := root.Parse(t.text, t.left, t.right, trees)
	return trees, err
}

// Text executes the template on data, which is maps, slices and scalars.
func (t *Template) Text(data any) (string, error) { return t.TextWithin(NewBudget(), data) }

// TextWithin is like Text, but spends from a budget that several executions share. A custom
// function that executes another template must pass on the budget of the template that called
// it.
func (t *Template) TextWithin(budget *Budget, data any) (string, error) {
	e := execution{budget: budget}
	if err := t.execute(&e, data); err != nil {
		return "", err
	}
	return e.output.String(), nil
}

// Value returns the value of a template that is exactly one action, and the
// text of any other. A value shares nothing with data, and is made of nil,
// bool, int, int64, float64, string, []any and map[string]any; an integer in
// data that is too large for int64 stays a uint64.
func (t *Template) Value(data any) (any, error) {
	e := execution{budget: NewBudget(), keepValue: t.singleAction}
	if err := t.execute(&e, data); err != nil {
		return nil, err
	}
	if t.singleAction {
		return e.value, nil
	}
	return e.output.String(), nil
}

func (t *Template) execute(e *execution, data any) error {
	// A failed execution skips its leave hooks, so restore the depth of the shared budget here.
	defer func(depth int) { e.budget.depth = depth }(e.budget.depth)
	if err := e.budget.spendSteps(setupSteps + len(t.text)/bytesPerStep); err != nil {
		return err
	}
	if t.mutates {
		data = clone(data)
	}
	// text/template binds functions to a set of templates, not to an
	// execution. So each execution makes its own set around the shared trees.
	set := template.New(rootName).Funcs(e.bind(t.functions))
	for name, tree := range t.trees {
		if _, err := set.AddParseTree(name, tree); err != nil {
			return t.reword(err)
		}
	}
	if err := set.Execute(e, data); err != nil {
		return t.reword(err)
	}
	return nil
}

// withLine prefixes an error with its line number, unless the template has only one line.
func (t *Template) withLine(line int, err error) error {
	if line == 0 || !strings.Contains(strings.TrimSpace(t.text), "\n") {
		return err
	}
	return fmt.Errorf("line %d of the template: %w", line, err)
}

// Defined returns the template that the text declares with {{ define NAME }}.
func (t *Template) Defined(name string) (*Template, error) {
	if t.trees[name] == nil {
		return nil, fmt.Errorf("no template named %q is defined", name)
	}
	defined := *t
	defined.singleAction = false
	defined.trees = maps.Clone(t.trees)
	defined.trees[rootName] = t.trees[name]
	return &defined, nil
}
