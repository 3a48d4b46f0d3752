package helmrepo

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// yamlScanner cuts an index into entries by indentation alone, and drops the
// fields that an Entry lacks. The YAML library reads what is left.
type yamlScanner struct {
	index                   *Index
	found, inEntries, whole bool // whole: entries is in flow style, so it is kept as it is
	chart                   *versions
	// The columns of charts' names, of entries' dashes and of their fields; 0 until known.
	nameAt, dashAt, fieldAt int
	// verbatim is set within a flow collection, and keep within a field of Entry.
	verbatim, keep bool
	kept           []byte
}

const maxPiece = node.MaxFileMiB << 20

var errLayout = errors.New("the index is not laid out as Helm writes one; have it made again with helm repo index")

func (i *Index) scanYAML(r io.Reader) error {
	s := yamlScanner{index: i}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxPiece)
	for number := 1; lines.Scan(); number++ {
		if !s.line(lines.Bytes()) || len(s.kept) > maxPiece {
			// A broken connection leaves half a line, and is the real cause.
			return cmp.Or(lines.Err(), fmt.Errorf("line %d: %w", number, errLayout))
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return errLayout
	case err != nil:
		return err
	case !s.found:
		return errNoIndex
	case !s.flush():
		return errLayout
	}
	return nil
}

// line takes the next line, and reports whether it made sense.
func (s *yamlScanner) line(line []byte) bool {
	text := bytes.TrimLeft(line, " ")
	column := len(line) - len(text)
	if text = bytes.TrimSpace(text); len(text) == 0 || text[0] == '#' {
		return true
	}
	dash := text[0] == '-' && (len(text) == 1 || text[1] == ' ')
	closes := s.verbatim && (text[0] == '}' || text[0] == ']')
	switch {
	case closes:
		s.add(line)
	case column == 0:
		return s.topLevel(text)
	case !s.inEntries:
	case s.whole:
		s.add(line)
	case !dash && (s.nameAt == 0 || column == s.nameAt):
		return s.startChart(column, text)
	case s.chart == nil || column < s.nameAt:
		return false
	case dash && (s.dashAt == 0 && !s.verbatim || column == s.dashAt):
		s.flush()
		s.dashAt, s.fieldAt, s.kept = column, 0, append(s.kept, "-\n"...)
		if rest := bytes.TrimLeft(text[1:], " "); len(rest) > 0 && rest[0] != '#' {
			return s.inEntry(column+len(text)-len(rest), rest)
		}
	case s.dashAt == 0: // the chart's list is in flow style
		s.verbatim = true
		s.add(line)
	default:
		return s.inEntry(column, text)
	}
	return true
}

func (s *yamlScanner) topLevel(text []byte) bool {
	ok := s.flush()
	key, value, _ := cutKey(text)
	if s.inEntries = string(key) == "entries"; s.inEntries {
		s.found, s.whole, s.verbatim = true, len(value) > 0, len(value) > 0
		s.add(value)
	}
	return ok
}

func (s *yamlScanner) startChart(column int, text []byte) bool {
	s.flush()
	name, value, ok := cutKey(text)
	s.chart, s.nameAt, s.dashAt, s.verbatim = s.index.chart(string(name)), column, 0, len(value) > 0
	s.add(value)
	return ok && text[0] != '{'
}

func (s *yamlScanner) inEntry(column int, text []byte) bool {
	if s.fieldAt == 0 {
		if text[0] == '&' && !bytes.Contains(text, []byte(" ")) {
			return true // an anchor, ahead of the first field
		}
		s.fieldAt, s.verbatim = column, text[0] == '{' || text[0] == '*'
	}
	if column < s.fieldAt && !s.verbatim {
		return false
	}
	if column == s.fieldAt && text[0] != '-' {
		key, _, _ := cutKey(text)
		s.keep = string(key) == "version" || string(key) == "digest" || string(key) == "urls" || string(key) == "removed" || string(key) == "<<"
	}
	if s.keep || s.verbatim {
		for range max(column-s.fieldAt, 0) + 1 {
			s.kept = append(s.kept, ' ')
		}
		s.add(text)
	}
	return true
}

func (s *yamlScanner) add(text []byte) {
	if len(text) > 0 {
		s.kept = append(append(s.kept, text...), '\n')
	}
}

// flush hands what was kept to the index, and reports whether it could.
func (s *yamlScanner) flush() bool {
	kept, whole := s.kept, s.whole
	s.kept, s.whole, s.verbatim = s.kept[:0], false, false
	if whole {
		var charts map[string][]Entry
		err := yaml.Unmarshal(kept, &charts)
		for name, entries := range charts {
			s.index.chart(name).decoded = entries
		}
		return err == nil
	}
	if len(kept) > 0 {
		s.chart.lists = append(s.chart.lists, string(kept))
	}
	return true
}

// cutKey splits "key: value". A comment is no value.
func cutKey(text []byte) (key, value []byte, ok bool) {
	if key, value, ok = bytes.Cut(text, []byte(": ")); !ok {
		key, ok = bytes.CutSuffix(text, []byte(":"))
	}
	if value = bytes.TrimSpace(value); bytes.HasPrefix(value, []byte("#")) {
		value = nil
	}
	return bytes.Trim(key, `"' `), value, ok
}
