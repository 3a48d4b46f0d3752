package tmpl

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"text/template"
)

var (
	// text/template gives the place of an error only as text.
	errorPrefix = regexp.MustCompile(`(?s)^template: ` + rootName + `:(\d+)(?::\d+)?: (?:executing ".*?" at <.*?>: )?`)
	plainWords  = strings.NewReplacer(
		"error calling ", "",
		"runtime error: ", "",
		"map[string]interface {}", "map",
		"[]interface {}", "list",
		"float64", "float",
		"int64", "int",
		"<nil>", "null",
		rootName+":", "line ",
		"template: ", "",
	)
)

// ownError carries an error that is worded already through text/template.
type ownError struct{ error }

func (e ownError) Unwrap() error { return e.error }

// explain rewords an error of text/template.
func (t *Template) explain(err error) error {
	if limit, ok := errors.AsType[limitError](err); ok {
		return limit // the same at any depth of nesting
	}
	message, line := err.Error(), 0
	if m := errorPrefix.FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = message[len(m[0]):]
	}
	if own, ok := errors.AsType[ownError](err); ok {
		return t.onLine(line, own.error)
	}
	message = plainWords.Replace(message)
	if _, executing := errors.AsType[template.ExecError](err); !executing {
		message = "not a valid template: " + message
		if strings.Contains(message, "U+002D") {
			message += `; write a key with a dash as index .Values "my-key"`
		}
	} else if name, _, ok := strings.Cut(message, ": non-comparable type"); ok {
		message = name + " cannot compare maps or lists; use deepEqual" // Go's words would print the values
	}
	return t.onLine(line, errors.New(message))
}
