package tmpl

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
)

func sample() map[string]any {
	return map[string]any{
		"Environment": "prod",
		"Values": map[string]any{
			"replicas": int64(3), "ratio": 0.5, "on": "on", "off": false, "none": nil, "my-key": "x",
			"ports":  []any{int64(80), int64(443)},
			"labels": map[string]string{"b": "2", "a": "1"},
			"holes":  map[string]any{"a": nil},
		},
	}
}

func evaluate(text string, data any) (any, error) {
	template, err := Parse(text, Options{})
	if err != nil {
		return nil, err
	}
	return template.Value(data)
}

func TestValues(t *testing.T) {
	for text, want := range map[string]any{
		``:                                                 "",
		`{{/* nothing */}}`:                                "",
		`{{ $x := 1 }}`:                                    "",
		`{{ .Values.replicas }}`:                           int64(3),
		" {{- .Values.replicas -}}\n":                      int64(3),
		` {{ .Values.replicas }}`:                          " 3",
		`{{ .Values.on }}`:                                 "on",
		`{{ .Values.off }}`:                                false,
		`{{ .Values.none }}`:                               nil,
		`{{ .Values.none | default 2 }}`:                   2,
		`{{ .Values.labels }}`:                             map[string]any{"a": "1", "b": "2"},
		`{{ keys .Values.labels }}`:                        []any{"a", "b"},
		`{{ values .Values.labels }}`:                      []any{"1", "2"},
		`{{ until 2 | chunk 1 }}`:                          []any{[]any{0}, []any{1}},
		`{{ split "/" "a/b" }}`:                            map[string]any{"_0": "a", "_1": "b"},
		`{{ mul .Values.replicas "010" }}`:                 int64(30),
		`{{ repeat .Values.replicas "a" }}`:                "aaa",
		`{{ has 80 .Values.ports }}`:                       true,
		`{{ without .Values.ports 80 }}`:                   []any{int64(443)},
		`{{ append .Values.ports 80 | uniq | len }}`:       2,
		`{{ index .Values "my-key" }}`:                     "x",
		`{{ 1 | index .Values.ports }}`:                    int64(443),
		`{{ dig "none" "deep" 7 .Values }}`:                7,
		`{{ dig "labels" "a" 7 .Values }}`:                 "1",
		`{{ get .Values "absent" | default "d" }}`:         "d",
		`{{ and (hasKey .Values "x") .Values.x }}`:         false,
		`{{ eq .Values.replicas 3 }}`:                      true,
		`{{ eq .Values.none nil }}`:                        true,
		`{{ (semver "v1.2.3").Minor }}`:                    int64(2),
		`{{ fromJson "[1, 1.5]" }}`:                        []any{int64(1), 1.5},
		`{{ toYaml (pick .Values "on" "ports") }}`:         "\"on\": \"on\"\nports:\n- 80\n- 443",
		`{{ printf "%03d-%s" 7 .Environment }}`:            "007-prod",
		`{{ regexReplaceAll "(o)" .Environment "${1}o" }}`: "prood",
		`{{ if .Values.off }}1{{ else }}2{{ end }}`:        "2",
		`{{ range .Values.none }}1{{ else }}2{{ end }}`:    "2",
		`{{ range .Values.replicas }}{{ . }}{{ end }}`:     "012",
		`{{ range $k, $v := .Values.labels }}{{ $k }}{{ $v }}{{ break }}{{ end }}`:                                 "a1",
		`{{ $d := dict }}{{ $_ := set $d "a" 1 }}{{ $d.a }}`:                                                       "1",
		`{{ define "x" }}<{{ . }}>{{ end }}{{ range 200 }}{{ if eq . 199 }}{{ template "x" . }}{{ end }}{{ end }}`: "<199>",
		`{{ $l := list }}{{ range 500 }}{{ $l = append $l . }}{{ end }}{{ len $l }}`:                               "500",
	} {
		if got, err := evaluate(text, sample()); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s = %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		`{{ .Values.labels.c }}`:               `.Values.labels.c is missing: .Values.labels has a, b; for a default, use dig "c" DEFAULT MAP, get or hasKey`,
		`{{ index .Values "labels" "c" }}`:     `.Values.labels.c is missing: .Values.labels has a, b;`,
		`{{ (index .Values "labels").c }}`:     `(index .Values "labels").c is missing:`,
		`{{ $.Nope | default 1 }}`:             `$.Nope is missing: $ has Environment, Values;`,
		`{{ .Values.none.x }}`:                 `.Values.none.x is missing: .Values.none is null;`,
		`{{ .Environment.x }}`:                 `.Environment.x is missing: .Environment is a string, not a map`,
		`{{ index .Values.ports 2 }}`:          `.Values.ports[2] is missing: .Values.ports is a list of length 2`,
		"a\nb\n{{ .Nope }}":                    `line 3 of the template: .Nope is missing: the dot has`,
		"a\n{{ upper 1 }}":                     `line 2 of the template: upper: argument 1 must be a string, not an integer`,
		"a\n{{ .Values.none }}":                `line 2 of the template: .Values.none is null`,
		`a{{ .Values.holes }}`:                 `.Values.holes holds a null`,
		`{{ toString .Values.none }}`:          `toString: argument 1 is or holds a null`,
		`{{ printf "%v" .Values.holes }}`:      `printf: argument 2 is or holds a null`,
		`{{ printf "%s" 1 }}`:                  `printf: the format "%s" does not fit`,
		`{{ printf "%p" .Values.ports }}`:      `printf: %p is not allowed`,
		`{{ required "set it" .Values.none }}`: `set it`,
		`{{ add "1Gi" 1 }}`:                    `add: argument 1 is a string that holds no integer`,
		`{{ div 1 0 }}`:                        `div: integer divide by zero`,
		`{{ b64dec "!" }}`:                     `b64dec: illegal base64`,
		`{{ fromJson "1 2" }}`:                 `fromJson: invalid character`,
		`{{ regexMatch "(" "" }}`:              `regexMatch: error parsing regexp`,
		`{{ first .Values.none }}`:             `first: an argument is null`,
		`{{ upper }}`:                          `upper: wrong number of arguments: needs 1, got 0`,
		`{{ eq .Environment 1 }}`:              `eq: incompatible types for comparison`,
		`{{ eq .Values .Values }}`:             `eq cannot compare maps or lists`,
		`{{ range .Environment }}{{ end }}`:    `range needs a list, a map or an integer, but .Environment is a string`,
		`{{ .Environment 1 }}`:                 `.Environment is not a function`,
		`{{ template "x" }}`:                   `template "x" not defined`,
		`{{ .Values.my-key }}`:                 `not a valid template: bad character U+002D '-'; write a key with a dash as index`,
		`{{ .Values`:                           `not a valid template: unclosed action`,
		`{{ toYAML 1 }}`:                       `function "toYAML" is not defined; did you mean toYaml?`,
		`{{ _leave }}`:                         `function "_leave" is not defined`,
	} {
		if _, err := evaluate(text, sample()); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: %v; want %s", text, err, want)
		}
	}
}

func TestOnlyPureFunctionsAreOffered(t *testing.T) {
	for name := range strings.FieldsSeq(`env expandenv now ago date dateInZone toDate mustToDate durationRound getHostByName
		randInt randAlpha randBytes shuffle uuidv4 genCA genPrivateKey bcrypt htpasswd encryptAES osBase`) {
		if _, err := Parse("{{ if false }}{{ "+name+" }}{{ end }}", Options{}); err == nil || !strings.Contains(err.Error(), "not allowed") {
			t.Errorf("%s: %v", name, err)
		}
	}
	for name, f := range builtIn() {
		if f.body.Kind() != reflect.Func {
			t.Errorf("%s is listed, but does not exist", name)
		}
	}
}

func TestRunawaysAreStopped(t *testing.T) {
	for _, text := range []string{
		`{{ range 9000000000000 }}{{ end }}`,
		`{{ range until 2000000000 }}{{ end }}`,
		`{{ untilStep 0 9223372036854775807 9223372036854775806 }}`,
		`{{ range 1000 }}{{ range 1000 }}{{ range 1000 }}{{ end }}{{ end }}{{ end }}`,
		`{{ range 99999999 }}{{ $_ := until 60000 }}{{ end }}`,
		`{{ range 99999 }}` + strings.Repeat("text", 100) + `{{ end }}`,
		`{{ define "x" }}{{ template "x" }}{{ end }}{{ template "x" }}`,
		`{{ define "x" }}{{ if . }}{{ template "x" sub . 1 }}{{ template "x" sub . 1 }}{{ end }}{{ end }}{{ template "x" 60 }}`,
		`{{ $s := "a" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}`,
		`{{ $l := list 1 }}{{ range 99 }}{{ $l = concat $l $l }}{{ end }}`,
		`{{ $l := list 1 }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}`,
		`{{ $d := dict }}{{ $_ := set $d "a" $d }}`,
		`{{ $a := repeat 1000000 "a" }}{{ $b := repeat 1000000 "a" }}{{ range 999999 }}{{ if eq $a $b }}{{ end }}{{ end }}`,
		`{{ repeat 9000000000000 "a" }}`,
		`{{ seq 9000000000 }}`,
		`{{ indent 2000000000 "a" }}`,
		`{{ repeat 100000 "\n" | nindent 100000 }}`,
		`{{ printf "%999999999d" 1 }}`,
		`{{ printf "%*d" 999999999 1 }}`,
		`{{ printf "%999999d" (until 9999) }}`,
		`{{ $s := repeat 99999 "a" }}{{ replace "a" $s $s }}`,
		`{{ $s := repeat 99999 "a" }}{{ regexReplaceAll "a" $s $s }}`,
		`{{ $s := repeat 99999 "a" }}{{ wrapWith 1 $s $s }}`,
		`{{ join (repeat 99999 "a") (until 9999) }}`,
		`{{ uniq (until 60000) }}`,
		`{{ range 99999 }}{{ $_ := toYaml (until 9999) }}{{ end }}`,
		`{{ range 99999 }}{{ $_ := regexMatch "(a?){999}b" "aaaa" }}{{ end }}`,
	} {
		t.Run("", func(t *testing.T) {
			_, err := evaluate(text, nil)
			if _, stopped := errors.AsType[limitError](err); !stopped {
				t.Errorf("%s: %v", text, err)
			}
		})
	}
}

func TestNestedExecutionsShareABudget(t *testing.T) {
	for text, want := range map[string]error{
		`${ render 0 }$`: errDepth,
		`${ if . }$${ range 9 }$${ render (sub $ 1) }$${ end }$${ end }$`: errSteps,
	} {
		budget := NewBudget()
		var template *Template
		render := func(data int) (string, error) { return template.TextWithin(budget, data) }
		template, err := Parse(text, Options{Left: "${", Right: "}$", Funcs: map[string]any{"render": render}})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := render(20); err == nil || err.Error() != want.Error() {
			t.Errorf("%s: %v; want %v", text, err, want)
		}
	}
}

func TestSharedDataStaysAsItIs(t *testing.T) {
	data := sample()
	template, err := Parse(`{{ $_ := set .Values "x" 1 }}{{ $_ := unset .Values "on" }}{{ $_ := set shared "y" 1 }}`+
		`{{ $_ := mergeOverwrite .Values (dict "holes" (dict "a" 2)) }}{{ .Values.x }}{{ .Values.holes.a }}`,
		Options{Funcs: map[string]any{"shared": func() any { return data }}})
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if got, err := template.Text(data); got != "12" || err != nil {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	group.Wait()
	if !reflect.DeepEqual(data, sample()) {
		t.Errorf("the data became %v", data)
	}
}

func TestUses(t *testing.T) {
	const whole = "*"
	for text, want := range map[string]string{
		`{{ .Values.Artifacts.x }} .Artifacts.y`:                                                 "",
		`{{ .Artifacts.web.Tag }}{{ $.Artifacts.api }}`:                                          "api web",
		`{{ (index .Artifacts "my-ref").Tag }}`:                                                  "my-ref",
		`{{ index . "Artifacts" "web" .Values.part }}`:                                           "web",
		`{{ get .Artifacts "a" }}{{ .Artifacts | dig "b" "Tag" "" }}`:                            "a b",
		`{{ with .Artifacts }}{{ .web.Tag }}{{ else }}{{ .x }}{{ end }}`:                         "web",
		`{{ $a := .Artifacts }}{{ $a.web }}`:                                                     "web",
		`{{ range .Values.l }}{{ . }}{{ .Artifacts.no }}{{ $.Artifacts.web }}{{ end }}`:          "web",
		`{{ define "x" }}{{ $.Artifacts.web }}{{ template "x" . }}{{ end }}{{ template "x" . }}`: "web",
		`{{ define "x" }}{{ .web.Tag }}{{ end }}{{ template "x" .Artifacts }}`:                   "web",
		`{{ .Artifacts }}`: whole,
		`{{ toJson . }}`:   whole,
		`{{ range .Artifacts }}{{ .Tag }}{{ end }}`:   whole,
		`{{ index .Artifacts .Values.which }}`:        whole,
		`{{ $a := 1 }}{{ $a = $ }}{{ .Artifacts.a }}`: "a " + whole,
	} {
		template, err := Parse(text, Options{})
		if err != nil {
			t.Fatal(err)
		}
		keys, all := template.Uses("Artifacts")
		if all {
			keys = append(keys, whole)
		}
		if !slices.Equal(keys, strings.Fields(want)) {
			t.Errorf("%s uses %q; want %q", text, keys, want)
		}
	}
}

func BenchmarkParseAndExecute(b *testing.B) {
	data := sample()
	for b.Loop() {
		if _, err := evaluate(`{{ .Environment | upper }}-{{ .Values.replicas }}`, data); err != nil {
			b.Fatal(err)
		}
	}
}
