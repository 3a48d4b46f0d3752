package api

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

var (
	awkwardKeys  = []string{"dev", "eu2", "eu10", "eu-1", "eu01", "Prod", "a_b", "1", "1e3", "no", "null"}
	awkwardTexts = append([]string{
		"", "0123456789", "1234e56789", "0x1f", "1_000", "12:30", "2026-01-01", "~", "y", "a: b", "# c", "d ", "é", "\xff", "a:\n  b: c\n", "two\nlines",
	}, awkwardKeys...)
)

// fill gives random content to every field that is stored, so that a new field is covered too.
func fill(r *rand.Rand, v reflect.Value) {
	if r.IntN(6) == 0 {
		return
	}
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(r.Int64N(2e9), r.Int64N(2)*5e8).In(time.FixedZone("", r.IntN(2)*3600))))
	case v.Type() == reflect.TypeFor[Origin]():
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(r, v.Field(i))
		}
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(r, v.Elem())
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), r.IntN(3), 2))
		for _, item := range v.Seq2() {
			fill(r, item)
		}
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range r.IntN(4) {
			value := reflect.New(v.Type().Elem()).Elem()
			fill(r, value)
			v.SetMapIndex(reflect.ValueOf(awkwardKeys[r.IntN(len(awkwardKeys))]), value)
		}
	case kind == reflect.String:
		v.SetString(awkwardTexts[r.IntN(len(awkwardTexts))])
	case kind == reflect.Bool:
		v.SetBool(true)
	default:
		v.SetInt(r.Int64N(100) * int64(time.Minute))
	}
}

func TestEncoderAgreesWithTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		for _, value := range []any{&envelope[lockSpec]{}, &envelope[CredentialScope]{}} {
			fill(r, reflect.ValueOf(value).Elem())
			var e encoder
			got, errGot := node.Encode(e.value(reflect.ValueOf(value)))
			want, errWant := node.Encode(e.byLibrary(value))
			if e.err != nil || errGot != nil || errWant != nil || string(got) != string(want) {
				t.Fatalf("errors %v, %v, %v\n%s", e.err, errGot, errWant, udiff.Unified("library", "encoder", string(want), string(got)))
			}
		}
	}
}
