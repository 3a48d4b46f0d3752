package tmpl

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"text/template"
)

var (
	// text/template gives the line of an error only as part of the message.
	errorPrefix = regexp.MustCompile(`(?s)^template: ` + rootName + `:(\d+)(?::\d+)?: (?:executing ".*?" at <.*?>: )?`)
	// plainTerms replaces Go's terms in a message with those of the template's author.
	plainTerms = strings.NewReplacer(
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

// wordedError marks an error whose message is final. It lets reword recover that error from
// the one that text/template wraps around it.
type wordedError struct{ error }

func (e wordedError) Unwrap() error { return e.error }

// reword turns an error of text/template into a message for the template's author.
func (t *Template) reword(err error) error {
	if limit, ok := errors.AsType[limitError](err); ok {
		return limit // with no line, so that the message is the same however deeply templates are nested
	}
	message := err.Error()
	line := 0
	if m := errorPrefix.FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = message[len(m[0]):]
	}
	if worded, ok := errors.AsType[wordedError](err); ok {
		return t.withLine(line, worded.error)
	}
	message = plainTerms.Replace(message)
	if _, executing := errors.AsType[template.ExecError](err); !executing {
		message = "not a valid template: " + message
		if strings.Contains(message, "U+002D") {
			message += `; write a key with a dash as index .Values "my-key"`
		}
	} else if name, _, ok := strings.Cut(message, ": non-comparable type"); ok {
		message = name + " cannot compare maps or lists; use deepEqual" // Go's message shows the values, which may be secret
	}
	return t.withLine(line, errors.New(message))
}
