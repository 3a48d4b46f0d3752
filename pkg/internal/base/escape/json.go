package escape

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"
)

// RecordWriter wraps a writer of JSON values or log records, which keep their text in quoted
// strings. It adds \u escapes for what the encoders leave unescaped but a terminal or a CI
// runner would act on. The strings still decode to the same text. Each Write must be a whole
// value or record.
func RecordWriter(w io.Writer) io.Writer { return quotedWriter{w} }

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
