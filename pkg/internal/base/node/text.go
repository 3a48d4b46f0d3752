package node

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Error is a fault in a YAML document. Line is 0 where it is not known.
type Error struct {
	Line    int
	Message string
	// QuotesInput is set if Message may repeat part of the input, which could be a secret.
	QuotesInput bool
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// UTF8 returns a copy of a file's text as UTF-8 without a byte-order mark, and with
// Unix line ends. It is never nil.
func UTF8(data []byte) []byte {
	// Bytes that are no text pass unchanged, or become U+FFFD, so there is no error.
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	// Files that were concatenated have byte-order marks in the middle too. Looking for the
	// mark's first byte saves copying a text that has none.
	if innerMark := []byte("\n\uFEFF"); bytes.IndexByte(data, innerMark[1]) >= 0 {
		data = bytes.ReplaceAll(data, innerMark, innerMark[:1])
	}
	if bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	if bytes.IndexByte(data, '\n') < 0 {
		return bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

// Parse returns the root of each document that is not empty. The error is an *Error.
func Parse(data []byte) ([]*yaml.Node, error) {
	roots, err := Documents(data)
	for i, document := range roots {
		roots[i] = document.Content[0]
	}
	return roots, err
}

// Documents is like Parse, but returns the document nodes around the roots. They hold the
// comments that stand apart from the root, such as a licence header.
func Documents(data []byte) ([]*yaml.Node, error) {
	data = UTF8(data)
	if err := CheckSize(data); err != nil {
		return nil, err
	}
	documents, _, err := parse(data)
	return documents, err
}

// CheckSyntax checks text that another YAML parser is going to read. It refuses what Parse refuses,
// except that it skips CheckSize, and returns the text in a spelling that the YAML library
// accepts.
func CheckSyntax(data []byte) ([]byte, error) {
	_, data, err := parse(UTF8(data))
	return data, err
}

// parse tries the scanner, then the YAML library, then the library again on rewritten text. It
// also returns the text that it parsed last.
func parse(data []byte) (documents []*yaml.Node, parsed []byte, err error) {
	if fault := MergeConflict(data); fault != nil {
		return nil, nil, fault
	}
	if document := scan(data); document != nil {
		return []*yaml.Node{document}, data, nil
	}
	isSyntaxError := func(err error) bool { return err != nil && !errors.As(err, new(*Error)) }
	documents, err = parseWithLibrary(data)
	if isSyntaxError(err) {
		if rewritten := rewriteForLibrary(data); !bytes.Equal(rewritten, data) {
			data = rewritten
			documents, err = parseWithLibrary(data)
		}
	}
	if isSyntaxError(err) {
		err = syntaxError(data, err)
	}
	return documents, data, err
}

// parseWithLibrary returns the library's error for bad syntax, and an *Error for an exceeded limit.
func parseWithLibrary(data []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	var meter AliasMeter
	// An empty document is dropped. Its comments move to the next document, or else to the last.
	var pendingComments string
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for count := 1; ; count++ {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			if last := len(documents) - 1; last >= 0 {
				documents[last].FootComment = joinComments(documents[last].FootComment, pendingComments)
			}
			return documents, nil
		}
		if err == nil {
			err = meter.Add(&document)
		}
		if err != nil {
			return nil, err
		}
		if count > maxDocuments {
			return nil, &Error{Line: document.Line, Message: fmt.Sprintf("this file has more than the limit of %d documents; split it", maxDocuments)}
		}
		if len(document.Content) > 0 && !IsNull(document.Content[0]) {
			document.HeadComment = joinComments(pendingComments, document.HeadComment)
			pendingComments = ""
			documents = append(documents, &document)
			continue
		}
		pendingComments = joinComments(pendingComments, document.HeadComment)
		for _, null := range document.Content {
			pendingComments = joinComments(pendingComments, null.HeadComment, null.LineComment, null.FootComment)
		}
		pendingComments = joinComments(pendingComments, document.FootComment)
	}
}

func joinComments(comments ...string) string {
	return strings.Join(slices.DeleteFunc(comments, func(comment string) bool { return comment == "" }), "\n")
}

// Quote returns s as a one-line YAML string, in quotes unless it is a simple word. It is for
// files that are put together as text and not from nodes.
func Quote(s string) string {
	if safeUnquoted.MatchString(s) && stringStyle(s) == 0 {
		return s
	}
	return strconv.Quote(s)
}

var safeUnquoted = regexp.MustCompile(`^\w([\w./:-]*\w)?$`)
