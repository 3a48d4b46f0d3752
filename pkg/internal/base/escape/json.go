package escape

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Quoted wraps a writer of whole JSON values or log records, which have their
// text in quoted strings. It escapes what their encoders leave, and a terminal
// or a CI runner would act on. The strings still read the same.
func Quoted(w io.Writer) io.Writer { return quotedWriter{w} }

type quotedWriter struct{ io.Writer }

func (w quotedWriter) Write(record []byte) (int, error) {
	var b strings.Builder
	for _, r := range commandAnywhere.Replace(string(record)) {
		if r == '\n' || unicode.IsGraphic(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	if _, err := io.WriteString(w.Writer, b.String()); err != nil {
		return 0, err
	}
	return len(record), nil
}
