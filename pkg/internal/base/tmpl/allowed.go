package tmpl

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/sprig/v3"
)

// operators are the built-in functions of text/template that templates call directly, with no checks.
var operators = []string{"and", "or", "not", "eq", "ne", "lt", "le", "gt", "ge"}

// allowedFunctions lists every other function that a template may call, grouped by traits. The
// implementation comes from keelsonFunctions if it is there, and otherwise from Sprig.
var allowedFunctions = []struct {
	names string
	traits
}{
	{`abbrev abbrevboth trunc trim trimAll trimall trimPrefix trimSuffix upper lower title untitle substr nospace
	  initials swapcase snakecase camelcase kebabcase wrap contains hasPrefix hasSuffix plural
	  sha1sum sha256sum sha512sum adler32sum b64enc b64dec b32enc b32dec base dir clean ext isAbs
	  list tuple append push prepend rest initial reverse compact without has slice concat
	  dict keys values pick omit pluck deepCopy deepEqual toJson toRawJson toPrettyJson
	  regexQuoteMeta urlParse urlJoin duration fail`, traits{}},
	{`index len get dig hasKey first last default empty coalesce all any ternary required
	  kindOf kindIs typeOf typeIs typeIsLike`, traits{shallow: true}},
	{`print println html js urlquery toString toStrings quote squote cat sortAlpha`, traits{prints: true}},
	{`printf`, traits{prints: true, check: checkPrintf}},
	{`join`, traits{prints: true, check: checkJoin}},
	{`set`, traits{mutates: true, shallow: true, check: checkSet}},
	{`unset`, traits{mutates: true, shallow: true}},
	{`merge mergeOverwrite`, traits{mutates: true, check: separateMaps}},
	{`int int64 add add1 sub mul div mod max min biggest`, traits{check: checkIntegers}},
	{`float64 addf add1f subf mulf divf maxf minf ceil floor round`, traits{check: checkNumbers}},
	{`atoi toDecimal`, traits{}},
	{`repeat`, traits{check: checkRepeat}},
	{`indent nindent`, traits{check: checkIndent}},
	{`replace`, traits{check: checkReplace}},
	{`wrapWith`, traits{check: checkWrap}},
	{`split splitn splitList`, traits{check: checkSplit}},
	{`until untilStep`, traits{check: checkUntil}},
	{`seq`, traits{check: checkSeq}},
	{`chunk`, traits{check: checkChunk}},
	{`uniq`, traits{check: checkUniq}},
	{`toYaml fromJson semver semverCompare`, traits{slow: true}},
	{`regexMatch regexFind regexFindAll regexSplit regexReplaceAll regexReplaceAllLiteral`, traits{check: checkRegex}},
}

var sprigFunctions = sync.OnceValue(sprig.GenericFuncMap)

var builtIn = sync.OnceValue(func() map[string]function {
	functions := map[string]function{}
	for _, group := range allowedFunctions {
		for name := range strings.FieldsSeq(group.names) {
			// Where Sprig has both foo and mustFoo, only mustFoo returns its errors, so both names call it.
			must := "must" + strings.ToUpper(name[:1]) + name[1:]
			body, hasMust := sprigFunctions()[must]
			if replacement, ok := keelsonFunctions[name]; ok {
				body = replacement
			} else if !hasMust {
				body = sprigFunctions()[name]
			}
			functions[name] = function{name: name, body: reflect.ValueOf(body), traits: group.traits}
			if hasMust {
				functions[must] = functions[name]
			}
		}
	}
	return functions
})

func findFunction(name string, custom map[string]any) (function, error) {
	if body, ok := custom[name]; ok {
		f := function{name: name, body: reflect.ValueOf(body), custom: true}
		if f.body.Kind() != reflect.Func || f.body.Type().NumOut() == 0 {
			return f, fmt.Errorf("%s is not a function with a result", name)
		}
		return f, nil
	}
	if f, ok := builtIn()[name]; ok {
		return f, nil
	}
	if _, ok := sprigFunctions()[name]; ok {
		return function{}, fmt.Errorf("function %q is not allowed: a template must give the same result on every run and machine; pass the result in as a value", name)
	}
	for _, known := range slices.Sorted(maps.Keys(builtIn())) {
		if strings.EqualFold(known, name) {
			return function{}, fmt.Errorf("function %q is not defined; did you mean %s?", name, known)
		}
	}
	return function{}, fmt.Errorf("function %q is not defined", name)
}
