package node

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Error is a fault in a YAML document. Line is 0 where it is not known.
type Error struct {
	Line    int
	Message string
	// QuotesInput is set if Message may hold some of the text, which could be a secret.
	QuotesInput bool
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// UTF8 returns a file's text as UTF-8 without a byte-order mark, and with
// Unix line ends.
func UTF8(data []byte) []byte {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		order = binary.BigEndian
	}
	if order != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if joined := []byte("\n\uFEFF"); bytes.IndexByte(data, joined[1]) >= 0 { // from files that were put end to end
		data = bytes.ReplaceAll(data, joined, joined[:1])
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

// Documents is Parse for the document nodes, which hold the comments that stand
// apart from the root, such as a licence.
func Documents(data []byte) ([]*yaml.Node, error) {
	data = UTF8(data)
	if err := CheckSize(data); err != nil {
		return nil, err
	}
	documents, _, err := parse(data)
	return documents, err
}

// Screen is for text that another reader will parse. It refuses what Parse does,
// except for its size, and returns the text in a spelling that the YAML library knows.
func Screen(data []byte) ([]byte, error) {
	_, data, err := parse(UTF8(data))
	return data, err
}

func parse(data []byte) (documents []*yaml.Node, parsed []byte, err error) {
	if fault := Conflict(data); fault != nil {
		return nil, nil, fault
	}
	if document := scan(data); document != nil {
		return []*yaml.Node{document}, data, nil
	}
	isSyntax := func(err error) bool { return err != nil && !errors.As(err, new(*Error)) }
	if documents, err = decode(data); isSyntax(err) {
		if respelt := respell(data); !bytes.Equal(respelt, data) {
			data = respelt
			documents, err = decode(data)
		}
	}
	if isSyntax(err) {
		err = syntaxError(data, err)
	}
	return documents, data, err
}

// decode returns the parser's own error, or an *Error for a limit.
func decode(data []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	var meter Meter
	var loose string // the comments of empty documents, which go to a neighbour
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for count := 1; ; count++ {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			if last := len(documents) - 1; last >= 0 {
				documents[last].FootComment = joinComments(documents[last].FootComment, loose)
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
			document.HeadComment, loose = joinComments(loose, document.HeadComment), ""
			documents = append(documents, &document)
			continue
		}
		loose = joinComments(loose, document.HeadComment)
		for _, null := range document.Content {
			loose = joinComments(loose, null.HeadComment, null.LineComment, null.FootComment)
		}
		loose = joinComments(loose, document.FootComment)
	}
}

func joinComments(comments ...string) string {
	return strings.Join(slices.DeleteFunc(comments, func(comment string) bool { return comment == "" }), "\n")
}

// Quote returns a string as one line of YAML, for a file that is written as text.
func Quote(s string) string {
	if plainWord.MatchString(s) && stringStyle(s) == 0 {
		return s
	}
	return strconv.Quote(s)
}

var plainWord = regexp.MustCompile(`^\w([\w./:-]*\w)?$`)
