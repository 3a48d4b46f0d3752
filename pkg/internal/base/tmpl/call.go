package tmpl

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// function is one that a template may call.
type function struct {
	name   string
	body   reflect.Value
	custom bool
	traits
}

type traits struct {
	// shallow: it only picks among its arguments, so their size costs nothing.
	shallow bool
	// prints: it makes text of its arguments, so they may hold no null.
	prints bool
	// mutates: it changes a map, so the template gets a copy of the data.
	mutates bool
	// slow: it does much work for each byte.
	slow bool
	// check runs first, on arguments of the function's own types.
	check func(b *Budget, args []any) error
}

func (f function) call(b *Budget, args []any) (any, error) {
	if err := f.admit(b, args); err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	result, err := f.invoke(args)
	if err != nil {
		if _, worded := errors.AsType[authorError](err); worded || f.custom {
			return nil, err
		}
		return nil, fmt.Errorf("%s: %s", f.name, plainWords.Replace(err.Error()))
	}
	result = normal(result)
	if text, isText := result.(string); f.shallow {
		if isText {
			err = b.step(len(text) / bytesPerStep)
		}
		return result, err
	}
	if _, err := b.charge(result); err != nil {
		return nil, err
	}
	if f.custom {
		return clone(result), nil // it may be the caller's data
	}
	return result, nil
}

// admit converts the arguments in place, and pays for them.
func (f function) admit(b *Budget, args []any) error {
	signature := f.body.Type()
	if want := signature.NumIn(); !signature.IsVariadic() && len(args) != want {
		return fmt.Errorf("wrong number of arguments: needs %d, got %d", want, len(args))
	} else if len(args) < want-1 {
		return fmt.Errorf("wrong number of arguments: needs at least %d, got %d", want-1, len(args))
	}
	size := 0
	for i, arg := range args {
		if !f.shallow {
			extent, err := b.charge(arg)
			if err != nil {
				return err
			}
			if f.prints && extent.hasNull {
				return fmt.Errorf("argument %d is or holds a null, which has no text; give it a value, or use default", i+1)
			}
			size += extent.size
		}
		var err error
		if args[i], err = convert(arg, parameter(signature, i)); err != nil {
			return fmt.Errorf("argument %d %w", i+1, err)
		}
	}
	if f.slow {
		if err := b.step(setupSteps + 4*size/entrySize); err != nil {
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
			if strings.Contains(message, "nil pointer") || strings.Contains(message, "interface conversion") || strings.HasPrefix(message, "reflect") {
				message = "an argument is null, out of range or of the wrong type"
			}
			err = errors.New(message)
		}
	}()
	in := make([]reflect.Value, len(args))
	for i, arg := range args {
		if in[i] = reflect.ValueOf(arg); arg == nil {
			in[i] = reflect.Zero(parameter(f.body.Type(), i))
		}
	}
	out := f.body.Call(in)
	if len(out) > 1 {
		err, _ = out[1].Interface().(error)
	}
	return out[0].Interface(), err
}

func parameter(signature reflect.Type, i int) reflect.Type {
	if last := signature.NumIn() - 1; signature.IsVariadic() && i >= last {
		return signature.In(last).Elem()
	}
	return signature.In(i)
}

// convert lets any whole number be an int, which text/template does not, and
// null be an empty map or list.
func convert(arg any, want reflect.Type) (any, error) {
	zero := reflect.Zero(want)
	whole, isWhole := integer(arg)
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
