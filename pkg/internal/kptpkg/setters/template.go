package setters

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/tmpl"
)

const (
	maxRenderDepth = 32
	// renderedMarker replaces the marker of a template whose result looks like a template again.
	renderedMarker = `{"$kpt-template":"rendered"}`
)

// renderTemplates renders a field that is marked as a template: a scalar, or each scalar of a list.
func (s *scope) renderTemplates(f *field) {
	if f.template == nil {
		return
	}
	if node.IsMap(f.value) {
		s.warn(f.position, "a template marker does not reach into a mapping; mark each key, and quote a value that starts with {")
	}
	left := cmp.Or(f.template.left, "{{")
	var visit func(n *yaml.Node)
	visit = func(n *yaml.Node) {
		for _, item := range node.Items(n) {
			visit(item)
		}
		// An entry that has its own marker is rendered as a separate field.
		if n != f.value && strings.Contains(n.HeadComment+n.LineComment, `"$kpt-template"`) {
			return
		}
		source := cmp.Or(n.Alias, n)
		if source.Kind != yaml.ScalarNode || !strings.Contains(source.Value, left) {
			return
		}
		r := renderer{scope: s, marker: f.template, budget: tmpl.NewBudget(), parsed: map[string]*tmpl.Template{}}
		text, err := r.execute(source.Value)
		if err != nil {
			s.fail(position{f.file, n.Line}, "%v", cmp.Or(r.cause, err))
			return
		}
		setString(n, text)
		if strings.Contains(text, left) {
			f.markRendered()
		}
	}
	visit(f.value)
}

// markRendered replaces the field's marker, so that a later Apply does not take the result for a template.
func (f *field) markRendered() {
	// Setting a list may have moved the comment between the key and the value.
	for _, comment := range []*string{f.template.comment, &f.value.LineComment, &cmp.Or(f.key, f.value).LineComment} {
		*comment = strings.Replace(*comment, f.template.text, renderedMarker, 1)
	}
}

// renderer renders one template, and the variables that it renders in turn through the template function `render`.
type renderer struct {
	*scope
	marker *templateMarker
	budget *tmpl.Budget
	parsed map[string]*tmpl.Template
	calls  []renderCall // the calls of `render` in progress, innermost last
	cause  error        // the innermost failure, kept apart because each level around it would wrap it again
}

type renderCall struct {
	name string
	args []string
}

func (r *renderer) execute(text string) (string, error) {
	t := r.parsed[text]
	if t == nil {
		var err error
		t, err = tmpl.Parse(text, tmpl.Options{Left: r.marker.left, Right: r.marker.right, Funcs: map[string]any{
			"value": r.value, "render": r.render, "args": r.arg, "nargs": r.nargs,
		}})
		if err != nil {
			return "", err
		}
		r.parsed[text] = t
	}
	keys, usesAll := t.Uses("Values")
	values := map[string]any{}
	for name, st := range r.setters {
		values[name] = st.forTemplate()
		if usesAll || slices.Contains(keys, name) {
			r.used[name], r.rendered[name] = true, true
		}
	}
	return t.TextWithin(r.budget, map[string]any{"Values": values})
}

func (st *setter) forTemplate() any {
	if st.IsList {
		return slices.Clone(st.List)
	}
	return st.text()
}

// value is the template function `value`, which returns a setter's value as it is.
func (r *renderer) value(name string) (any, error) {
	st := r.setters[name]
	if st == nil {
		return nil, fmt.Errorf("there is no variable or setter %q; add it, or %s", name, names.Suggest(name, slices.Sorted(maps.Keys(r.setters))))
	}
	r.used[name], r.rendered[name] = true, true
	return st.forTemplate(), nil
}

// render is the template function `render`, which executes a setter's value as a template.
func (r *renderer) render(name string, args ...string) (string, error) {
	value, err := r.value(name)
	if err != nil {
		return "", err
	}
	text, ok := value.(string)
	if !ok {
		return "", fmt.Errorf("%s is a list, and only text can be rendered; use value", name)
	}
	if len(r.calls) == maxRenderDepth {
		r.cause = fmt.Errorf("render is nested more than %d deep at %s; end the recursion", maxRenderDepth, name)
		return "", r.cause
	}
	r.calls = append(r.calls, renderCall{name, args})
	defer func() { r.calls = r.calls[:len(r.calls)-1] }()
	text, err = r.execute(text)
	if err != nil && r.cause == nil {
		r.cause = fmt.Errorf("rendering %s: %w", name, err)
	}
	return text, err
}

// nargs is the template function `nargs`, which counts the arguments of the innermost `render`.
func (r *renderer) nargs() (int, error) {
	if len(r.calls) == 0 {
		return 0, errors.New("only a template that render runs has arguments")
	}
	return len(r.calls[len(r.calls)-1].args), nil
}

// arg is the template function `args`, which returns one argument of the innermost `render`.
func (r *renderer) arg(i int) (string, error) {
	n, err := r.nargs()
	if err != nil {
		return "", err
	}
	innermost := r.calls[len(r.calls)-1]
	if i < 0 || i >= n {
		return "", fmt.Errorf("there is no argument %d, counting from 0: render gave %s only %d", i, innermost.name, n)
	}
	return innermost.args[i], nil
}
