package tmpl

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
)

// normalize converts value to one of the types that Template.Value lists. It leaves the items
// of a list or map as they are.
func normalize(value any) any {
	switch v := value.(type) {
	case nil, bool, int, int64, float64, string, []any, map[string]any:
		return value
	case json.Number:
		if i, err := v.Int64(); err == nil {
			return i
		}
		f, _ := v.Float64() // a number that is out of range becomes an infinity
		return f
	}
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return v.Int()
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return int64(v.Uint())
	case v.CanFloat():
		return v.Float()
	case v.Kind() == reflect.String:
		return v.String()
	case v.Kind() == reflect.Slice:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = v.Index(i).Interface()
		}
		return list
	case v.Kind() == reflect.Map:
		m := make(map[string]any, v.Len())
		for key, item := range v.Seq2() {
			m[fmt.Sprint(key.Interface())] = item.Interface()
		}
		return m
	}
	return value
}

// clone returns a deep copy, with every value in it normalized.
func clone(value any) any {
	switch v := normalize(value).(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = clone(item)
		}
		return list
	case map[string]any:
		return cloneMap(v)
	default:
		return v
	}
}

func cloneMap(m map[string]any) map[string]any {
	c := make(map[string]any, len(m))
	for key, item := range m {
		c[key] = clone(item)
	}
	return c
}

// describe names the type of a value, never its content, which may be secret.
func describe(value any) string {
	switch normalize(value).(type) {
	case nil:
		return "null"
	case bool:
		return "a boolean"
	case int, int64, uint64:
		return "an integer"
	case float64:
		return "a number"
	case string:
		return "a string"
	case []any:
		return "a list"
	case map[string]any:
		return "a map"
	}
	return "an unsupported value"
}

// asInteger returns a whole number as an int, whichever numeric type holds it.
func asInteger(value any) (int, bool) {
	switch v := normalize(value).(type) {
	case int:
		return v, true
	case int64:
		return int(v), true
	case float64:
		return int(v), v == math.Trunc(v) && math.Abs(v) < 1<<53
	}
	return 0, false
}
