package helmrepo

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// yamlScanner cuts an index into entries by indentation alone, and drops the
// fields that an Entry lacks. The YAML library reads what is left.
type yamlScanner struct {
	index *Index
	chart *chartEntries // the chart whose entries are being read
	// sawEntries is set once the top-level key "entries" has appeared, and inEntries while its value lasts.
	sawEntries, inEntries bool
	// flowEntries is set if that whole value is in flow style, and so cannot be cut by indentation.
	flowEntries bool
	// These are the columns of charts' names, of entries' dashes and of entries' fields. Each is 0 until known.
	nameColumn, dashColumn, fieldColumn int
	// verbatim is set within a flow collection, where every line is kept.
	verbatim bool
	// inWantedField is set within a field that Entry has.
	inWantedField bool
	// kept holds the lines that were kept since the last flush.
	kept []byte
}

// maxPieceBytes bounds one line, and the text that is kept between two flushes.
const maxPieceBytes = node.MaxFileMiB << 20

// wantedFields are the fields of Entry, and the merge key, which may bring them in.
var wantedFields = []string{"version", "digest", "urls", "removed", "<<"}

var errLayout = errors.New("the index is not laid out as Helm writes one; have it made again with helm repo index")

func (i *Index) scanYAML(r io.Reader) error {
	s := yamlScanner{index: i}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxPieceBytes)
	for number := 1; lines.Scan(); number++ {
		if !s.scanLine(lines.Bytes()) || len(s.kept) > maxPieceBytes {
			// A broken connection leaves half a line, and is the real cause.
			return cmp.Or(lines.Err(), fmt.Errorf("line %d: %w", number, errLayout))
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return errLayout
	case err != nil:
		return err
	case !s.sawEntries:
		return errNoIndex
	case !s.flush():
		return errLayout
	}
	return nil
}

// scanLine takes the next line. Like the methods that it calls, it returns false if the layout is not one that it knows.
func (s *yamlScanner) scanLine(line []byte) bool {
	text := bytes.TrimLeft(line, " ")
	column := len(line) - len(text)
	text = bytes.TrimSpace(text)
	if len(text) == 0 || text[0] == '#' {
		return true
	}
	dash := text[0] == '-' && (len(text) == 1 || text[1] == ' ')
	closesFlow := s.verbatim && (text[0] == '}' || text[0] == ']')
	switch {
	case closesFlow:
		s.keepLine(line)
	case column == 0:
		return s.scanTopLevel(text)
	case !s.inEntries:
	case s.flowEntries:
		s.keepLine(line)
	case !dash && (s.nameColumn == 0 || column == s.nameColumn):
		return s.startChart(column, text)
	case s.chart == nil || column < s.nameColumn:
		return false
	case dash && (s.dashColumn == 0 && !s.verbatim || column == s.dashColumn):
		s.flush()
		s.dashColumn = column
		s.fieldColumn = 0
		s.kept = append(s.kept, "-\n"...)
		if rest := bytes.TrimLeft(text[1:], " "); len(rest) > 0 && rest[0] != '#' {
			return s.scanEntryLine(column+len(text)-len(rest), rest)
		}
	case s.dashColumn == 0: // the chart's list is in flow style
		s.verbatim = true
		s.keepLine(line)
	default:
		return s.scanEntryLine(column, text)
	}
	return true
}

func (s *yamlScanner) scanTopLevel(text []byte) bool {
	ok := s.flush()
	key, value, _ := cutKey(text)
	s.inEntries = string(key) == "entries"
	if s.inEntries {
		s.sawEntries = true
		s.flowEntries = len(value) > 0
		s.verbatim = s.flowEntries
		s.keepLine(value)
	}
	return ok
}

func (s *yamlScanner) startChart(column int, text []byte) bool {
	s.flush()
	name, value, ok := cutKey(text)
	s.chart = s.index.chart(string(name))
	s.nameColumn = column
	s.dashColumn = 0
	s.verbatim = len(value) > 0
	s.keepLine(value)
	return ok && text[0] != '{'
}

func (s *yamlScanner) scanEntryLine(column int, text []byte) bool {
	if s.fieldColumn == 0 {
		if text[0] == '&' && !bytes.Contains(text, []byte(" ")) {
			return true // an anchor, ahead of the first field
		}
		s.fieldColumn = column
		s.verbatim = text[0] == '{' || text[0] == '*'
	}
	if column < s.fieldColumn && !s.verbatim {
		return false
	}
	if column == s.fieldColumn && text[0] != '-' {
		key, _, _ := cutKey(text)
		s.inWantedField = slices.Contains(wantedFields, string(key))
	}
	if s.inWantedField || s.verbatim {
		for range max(column-s.fieldColumn, 0) + 1 {
			s.kept = append(s.kept, ' ')
		}
		s.keepLine(text)
	}
	return true
}

func (s *yamlScanner) keepLine(text []byte) {
	if len(text) > 0 {
		s.kept = append(append(s.kept, text...), '\n')
	}
}

// flush hands the kept lines to the index. It returns false if entries in flow style do not parse.
func (s *yamlScanner) flush() bool {
	kept, flowEntries := s.kept, s.flowEntries
	s.kept = s.kept[:0]
	s.flowEntries, s.verbatim = false, false
	if flowEntries {
		var charts map[string][]Entry
		err := yaml.Unmarshal(kept, &charts)
		for name, entries := range charts {
			s.index.chart(name).decoded = entries
		}
		return err == nil
	}
	if len(kept) > 0 {
		s.chart.undecoded = append(s.chart.undecoded, string(kept))
	}
	return true
}

// cutKey splits "key: value". A comment after the colon does not count as a value.
func cutKey(text []byte) (key, value []byte, ok bool) {
	key, value, ok = bytes.Cut(text, []byte(": "))
	if !ok {
		key, ok = bytes.CutSuffix(text, []byte(":"))
	}
	value = bytes.TrimSpace(value)
	if bytes.HasPrefix(value, []byte("#")) {
		value = nil
	}
	return bytes.Trim(key, `"' `), value, ok
}
