package tmpl

import (
	"fmt"
	"strings"
	"text/template"
)

// The hooks that the rewriter puts into a tree. A template cannot name them.
const (
	hookEnter  = "_enter"
	hookLeave  = "_leave"
	hookStep   = "_step"
	hookLookup = "_lookup"
	hookRange  = "_range"
	hookPrint  = "_print"
)

// run is the state of one execution.
type run struct {
	budget *Budget
	output strings.Builder
	// keepValue makes the one action leave its result in value.
	keepValue bool
	value     any
}

func (r *run) bind(functions map[string]function) template.FuncMap {
	bound := template.FuncMap{
		hookEnter: r.enter, hookLeave: r.leave, hookStep: r.step,
		hookLookup: r.lookup, hookRange: r.startRange, hookPrint: r.print,
	}
	for name, f := range functions {
		bound[name] = func(args ...any) (any, error) {
			result, err := f.call(r.budget, args)
			if err != nil {
				return nil, ownError{err}
			}
			return result, nil
		}
	}
	return bound
}

// Write takes the output.
func (r *run) Write(text []byte) (int, error) {
	if r.output.Len()+len(text) > maxSize {
		return 0, errSize
	}
	if err := r.budget.spend(len(text)); err != nil {
		return 0, err
	}
	return r.output.Write(text)
}

func (r *run) enter() (string, error) {
	if r.budget.depth++; r.budget.depth > maxDepth {
		return "", errDepth
	}
	return "", nil
}

func (r *run) leave() string {
	r.budget.depth--
	return ""
}

func (r *run) step(n int) (string, error) { return "", r.budget.step(n) }

func (r *run) lookup(source string, from any, keys ...any) (any, error) {
	value, err := lookup(source, from, keys)
	if err != nil {
		return nil, ownError{err}
	}
	text, _ := value.(string)
	return value, r.budget.step(len(text) / bytesPerStep)
}

func (r *run) startRange(source string, value any) (any, error) {
	switch v := value.(type) {
	case map[string]any:
		return v, r.budget.step(len(v)) // sorted even if the loop breaks at once
	case nil, []any, int, int64:
		return v, nil
	}
	return nil, ownError{fmt.Errorf("range needs a list, a map or an integer, but %s is %s", source, describe(value))}
}

func (r *run) print(source string, value any) (string, error) {
	extent, err := r.budget.charge(value)
	switch {
	case err != nil:
		return "", err
	case r.keepValue:
		r.value = clone(value)
		return "", nil
	case value == nil:
		return "", ownError{fmt.Errorf("%s is null, which has no text; give it a value, or add | default VALUE", source)}
	case extent.hasNull:
		return "", ownError{fmt.Errorf("%s holds a null, which has no text; print it with toJson or toYaml", source)}
	}
	return fmt.Sprint(value), nil
}
