package node

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	errorLine      = regexp.MustCompile(`^line (\d+): (.*)`)
	conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7}) `)
	tabIndent      = regexp.MustCompile(`(?m)^[ -]*\t`)
	noBreakSpace   = regexp.MustCompile(`(?m)(^[ -]*|:)\x{A0}`)
	codeFence      = regexp.MustCompile("(?m)^```")
)

func lineAt(data []byte, offset int) int { return 1 + bytes.Count(data[:offset], []byte("\n")) }

// MergeConflict returns an error if the text has git's merge-conflict markers, and nil otherwise.
func MergeConflict(data []byte) *Error {
	if !bytes.Contains(data, []byte("<<<<<<< ")) && !bytes.Contains(data, []byte(">>>>>>> ")) {
		return nil
	}
	if at := conflictMarker.FindIndex(data); at != nil {
		return &Error{Line: lineAt(data, at[0]), Message: "this file has merge-conflict markers; resolve the conflict"}
	}
	return nil
}

// syntaxError rewords an error of the YAML library. The library's messages seldom name the
// real mistake, so this looks in the text for the usual ones.
func syntaxError(data []byte, err error) *Error {
	if e := badCharacter(data); e != nil {
		return e
	}
	e := &Error{Message: strings.TrimPrefix(err.Error(), "yaml: "), QuotesInput: true}
	if m := errorLine.FindStringSubmatch(e.Message); m != nil {
		e.Line, _ = strconv.Atoi(m[1])
		e.Message = m[2]
	}
	// The library may name the line before or after the faulty one, so search a range of lines.
	findLine := func(pattern *regexp.Regexp, first, last int) int {
		line := 0
		for text := range bytes.Lines(data) {
			line++
			if line > last {
				break
			}
			if line >= first && pattern.Match(text) {
				return line
			}
		}
		return 0
	}
	if strings.Contains(e.Message, "exceeded max depth") {
		return tooDeep(max(e.Line, 1))
	}
	if line := findLine(codeFence, e.Line, e.Line+1); line > 0 {
		return &Error{Line: line, Message: "this line is a Markdown code fence; remove it"}
	}
	if strings.Contains(e.Message, "tab character") || strings.Contains(e.Message, "cannot start any token") {
		if line := findLine(tabIndent, e.Line, len(data)); line > 0 {
			return &Error{Line: line, Message: "this line is indented with a tab; YAML needs spaces"}
		}
	}
	if line := findLine(noBreakSpace, e.Line-1, e.Line+1); line > 0 {
		return &Error{Line: line, Message: "this line has a no-break space (U+00A0), as text from a web page does; type a plain space"}
	}
	e.Message = "not valid YAML: " + e.Message
	return e
}

// badCharacter returns an error for the first control character or invalid byte, or nil.
func badCharacter(data []byte) *Error {
	for at := 0; at < len(data); {
		r, size := utf8.DecodeRune(data[at:])
		switch {
		case r == utf8.RuneError && size == 1, r == 0:
			return &Error{Line: lineAt(data, at), Message: fmt.Sprintf("the byte 0x%02X is not UTF-8 text; save the file as UTF-8", data[at])}
		case unicode.IsControl(r) && !strings.ContainsRune("\t\n\r\u0085", r):
			return &Error{Line: lineAt(data, at), Message: fmt.Sprintf(`this line has the control character %U; remove it, or write \x%02x in double quotes`, r, r)}
		}
		at += size
	}
	return nil
}

var (
	documentEnd = regexp.MustCompile(`(?m)^\.\.\.([ \t]|$)`)
	directive   = regexp.MustCompile(`(?m)^%YAML 1\.[12]\b`)
	jsonEscape  = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\.`)
)

// respell rewrites valid JSON or YAML 1.2 that the YAML library rejects, and keeps the line
// numbers. In YAML that is the %YAML directive, and a document that follows "..." without a
// "---". In JSON it is tabs, the escape \/, and surrogate pairs.
func rewriteForLibrary(data []byte) []byte {
	if !json.Valid(data) {
		if !bytes.Contains(data, []byte("...")) && !bytes.Contains(data, []byte("%YAML")) {
			return data
		}
		return directive.ReplaceAll(documentEnd.ReplaceAll(data, []byte("---$1")), nil)
	}
	return jsonEscape.ReplaceAllFunc(bytes.ReplaceAll(data, []byte("\t"), []byte(" ")), func(escape []byte) []byte {
		var text string
		if json.Unmarshal([]byte(`"`+string(escape)+`"`), &text) == nil && (text == "/" || len(text) == utf8.UTFMax) {
			return []byte(text)
		}
		return escape
	})
}
