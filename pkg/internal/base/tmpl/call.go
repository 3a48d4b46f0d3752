package tmpl

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// function is a function that a template may call.
type function struct {
	name   string
	body   reflect.Value
	custom bool // it comes from Options.Funcs
	traits
}

// traits say what a call of a function costs, and what to check before it.
type traits struct {
	// shallow functions do not walk through their arguments, so the arguments' size costs nothing.
	shallow bool
	// prints is set for functions that turn their arguments into text, where a null is an error.
	prints bool
	// mutates is set for functions that change a map. A template that calls one gets a copy of the data.
	mutates bool
	// slow functions do much work for each byte, so the size of their arguments also costs steps.
	slow bool
	// check runs before the call, once the arguments have been converted to the parameters' types.
	check func(b *Budget, args []any) error
}

func (f function) call(b *Budget, args []any) (any, error) {
	if err := f.prepareArguments(b, args); err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	result, err := f.invoke(args)
	if err != nil {
		if _, fromAuthor := errors.AsType[authorError](err); fromAuthor || f.custom {
			return nil, err
		}
		return nil, fmt.Errorf("%s: %s", f.name, plainTerms.Replace(err.Error()))
	}
	result = normalize(result)
	if f.shallow {
		if text, isText := result.(string); isText {
			err = b.spendSteps(len(text) / bytesPerStep)
		}
		return result, err
	}
	if _, err := b.spendValue(result); err != nil {
		return nil, err
	}
	if f.custom {
		return clone(result), nil // the result may be the caller's data, which the template must not change
	}
	return result, nil
}

// prepareArguments converts the arguments in place, checks them, and spends their cost from the budget.
func (f function) prepareArguments(b *Budget, args []any) error {
	signature := f.body.Type()
	want := signature.NumIn()
	if !signature.IsVariadic() && len(args) != want {
		return fmt.Errorf("wrong number of arguments: needs %d, got %d", want, len(args))
	}
	if len(args) < want-1 {
		return fmt.Errorf("wrong number of arguments: needs at least %d, got %d", want-1, len(args))
	}
	size := 0
	for i, arg := range args {
		if !f.shallow {
			measured, err := b.spendValue(arg)
			if err != nil {
				return err
			}
			if f.prints && measured.hasNull {
				return fmt.Errorf("argument %d is or holds a null, which has no text; give it a value, or use default", i+1)
			}
			size += measured.size
		}
		var err error
		if args[i], err = convert(arg, parameterType(signature, i)); err != nil {
			return fmt.Errorf("argument %d %w", i+1, err)
		}
	}
	if f.slow {
		if err := b.spendSteps(setupSteps + 4*size/entrySize); err != nil {
			return err
		}
	}
	if f.check != nil {
		return f.check(b, args)
	}
	return nil
}

func (f function) invoke(args []any) (result any, err error) {
	// Sprig reports most bad arguments by panicking.
	defer func() {
		if cause := recover(); cause != nil {
			message := fmt.Sprint(cause)
			wrongType := strings.Contains(message, "interface conversion") || strings.HasPrefix(message, "reflect")
			if wrongType || strings.Contains(message, "nil pointer") {
				message = "an argument is null, out of range or of the wrong type"
			}
			err = errors.New(message)
		}
	}()
	in := make([]reflect.Value, len(args))
	for i, arg := range args {
		in[i] = reflect.ValueOf(arg)
		if arg == nil {
			in[i] = reflect.Zero(parameterType(f.body.Type(), i))
		}
	}
	out := f.body.Call(in)
	if len(out) > 1 {
		err, _ = out[1].Interface().(error)
	}
	return out[0].Interface(), err
}

func parameterType(signature reflect.Type, i int) reflect.Type {
	if last := signature.NumIn() - 1; signature.IsVariadic() && i >= last {
		return signature.In(last).Elem()
	}
	return signature.In(i)
}

// convert returns arg as a parameter's type. Unlike text/template, it accepts a whole number
// of any type for a numeric parameter, and null for an empty map or list.
func convert(arg any, want reflect.Type) (any, error) {
	zero := reflect.Zero(want)
	whole, isWhole := asInteger(arg)
	switch {
	case want.Kind() == reflect.Interface, reflect.TypeOf(arg) == want:
		return arg, nil
	case isWhole && (zero.CanInt() || zero.CanFloat()):
		return reflect.ValueOf(whole).Convert(want).Interface(), nil
	case arg == nil && want.Kind() == reflect.Map:
		return reflect.MakeMap(want).Interface(), nil
	case arg == nil && want.Kind() == reflect.Slice:
		return zero.Interface(), nil
	case want.Kind() == reflect.String && arg != nil:
		return nil, fmt.Errorf("must be a string, not %s; convert it with toString", describe(arg))
	}
	return nil, fmt.Errorf("must be %s, not %s", describe(zero.Interface()), describe(arg))
}
