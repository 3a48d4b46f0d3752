package tmpl

import (
	"fmt"
	"strings"
	"text/template"
)

// These are the hooks that the rewriter inserts. A template cannot call them itself, since
// findFunction does not know them.
const (
	hookEnter  = "_enter"
	hookLeave  = "_leave"
	hookStep   = "_step"
	hookLookup = "_lookup"
	hookRange  = "_range"
	hookPrint  = "_print"
)

// execution is the state of one execution of a template. Its methods are the hooks.
type execution struct {
	budget *Budget
	output strings.Builder
	// keepValue makes the template's single action store its result in value instead of printing it.
	keepValue bool
	value     any
}

func (e *execution) bind(functions map[string]function) template.FuncMap {
	bound := template.FuncMap{
		hookEnter: e.enter, hookLeave: e.leave, hookStep: e.step,
		hookLookup: e.lookup, hookRange: e.startRange, hookPrint: e.print,
	}
	for name, f := range functions {
		bound[name] = func(args ...any) (any, error) {
			result, err := f.call(e.budget, args)
			if err != nil {
				return nil, wordedError{err}
			}
			return result, nil
		}
	}
	return bound
}

// Write collects the template's output, within the size limits.
func (e *execution) Write(text []byte) (int, error) {
	if e.output.Len()+len(text) > maxSize {
		return 0, errSize
	}
	if err := e.budget.spendBytes(len(text)); err != nil {
		return 0, err
	}
	return e.output.Write(text)
}

func (e *execution) enter() (string, error) {
	e.budget.depth++
	if e.budget.depth > maxDepth {
		return "", errDepth
	}
	return "", nil
}

func (e *execution) leave() string {
	e.budget.depth--
	return ""
}

func (e *execution) step(n int) (string, error) { return "", e.budget.spendSteps(n) }

func (e *execution) lookup(source string, from any, keys ...any) (any, error) {
	value, err := lookup(source, from, keys)
	if err != nil {
		return nil, wordedError{err}
	}
	text, _ := value.(string)
	return value, e.budget.spendSteps(len(text) / bytesPerStep)
}

func (e *execution) startRange(source string, value any) (any, error) {
	switch v := value.(type) {
	case map[string]any:
		return v, e.budget.spendSteps(len(v)) // text/template sorts all the keys, even if the loop breaks at once
	case nil, []any, int, int64:
		return v, nil
	}
	return nil, wordedError{fmt.Errorf("range needs a list, a map or an integer, but %s is %s", source, describe(value))}
}

func (e *execution) print(source string, value any) (string, error) {
	measured, err := e.budget.spendValue(value)
	switch {
	case err != nil:
		return "", err
	case e.keepValue:
		e.value = clone(value)
		return "", nil
	case value == nil:
		return "", wordedError{fmt.Errorf("%s is null, which has no text; give it a value, or add | default VALUE", source)}
	case measured.hasNull:
		return "", wordedError{fmt.Errorf("%s holds a null, which has no text; print it with toJson or toYaml", source)}
	}
	return fmt.Sprint(value), nil
}
