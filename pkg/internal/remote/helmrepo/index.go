package helmrepo

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Entry is one version of a chart.
type Entry struct {
	Version string   `yaml:"version"`
	Digest  string   `yaml:"digest"`
	URLs    []string `yaml:"urls"`
	Removed bool     `yaml:"removed"`
}

// StatedDigest returns the archive's digest as sha256:…, or "" if the index has none.
func (e Entry) StatedDigest() string {
	if sum := strings.TrimPrefix(strings.ToLower(e.Digest), "sha256:"); sha256Sum.MatchString(sum) {
		return "sha256:" + sum
	}
	return ""
}

// Index is what is kept of an index.yaml.
type Index struct{ charts map[string]*chartEntries }

// chartEntries holds the entries of one chart, decoded or still as text.
type chartEntries struct {
	decoded []Entry
	// undecoded holds YAML lists of entries. They are decoded only for the charts that are asked for.
	undecoded []string
}

var errNoIndex = errors.New("the reply is not a Helm repository's index; check that the repository is the URL that helm repo add takes")

// Names returns the charts' names, sorted.
func (i *Index) Names() []string { return slices.Sorted(maps.Keys(i.charts)) }

// Entries returns the versions of a chart that can be downloaded. If a version is listed twice, the first entry counts.
func (i *Index) Entries(name string) (map[string]Entry, error) {
	entries := map[string]Entry{}
	add := func(list []Entry) {
		for _, e := range list {
			if _, seen := entries[e.Version]; !seen && e.Version != "" && len(e.URLs) > 0 && !e.Removed {
				entries[e.Version] = e
			}
		}
	}
	chart := i.charts[name]
	if chart == nil {
		return entries, nil
	}
	add(chart.decoded)
	for _, text := range chart.undecoded {
		var list []Entry
		if err := yaml.Unmarshal([]byte(text), &list); err != nil {
			return nil, fmt.Errorf("an entry of %s cannot be read (%w); have the index made again with helm repo index", name, err)
		}
		add(list)
	}
	return entries, nil
}

// chart returns the entries of a chart, and adds the chart if it is new.
func (i *Index) chart(name string) *chartEntries {
	if i.charts[name] == nil {
		i.charts[name] = &chartEntries{}
	}
	return i.charts[name]
}

// scanIndex reads an index in YAML or, as helm repo index --json writes it, in JSON.
func scanIndex(body io.Reader) (*Index, error) {
	r := bufio.NewReaderSize(body, 64<<10)
	start, err := r.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	text := bytes.TrimPrefix(start, []byte("\uFEFF"))
	isJSON := bytes.HasPrefix(bytes.TrimSpace(text), []byte("{"))
	if _, err := r.Discard(len(start) - len(text)); err != nil {
		return nil, err
	}
	index := &Index{charts: map[string]*chartEntries{}}
	if isJSON {
		return index, index.scanJSON(json.NewDecoder(r))
	}
	return index, index.scanYAML(r)
}

func (i *Index) scanJSON(d *json.Decoder) error {
	found := false
	err := eachMember(d, '{', func(key string) error {
		if key != "entries" {
			return d.Decode(&json.RawMessage{})
		}
		found = true
		return eachMember(d, '{', func(name string) error {
			chart := i.chart(name)
			return eachMember(d, '[', func(string) error {
				chart.decoded = append(chart.decoded, Entry{})
				return d.Decode(&chart.decoded[len(chart.decoded)-1])
			})
		})
	})
	if _, syntax := errors.AsType[*json.SyntaxError](err); syntax || err == nil && !found {
		return errNoIndex
	}
	return err
}

// eachMember calls read for each value of the next JSON object or array, and read must consume that value.
// A null counts as empty.
func eachMember(d *json.Decoder, open json.Delim, read func(key string) error) error {
	token, err := d.Token()
	if err != nil || token == nil {
		return err
	}
	if token != open {
		return errNoIndex
	}
	for d.More() {
		var key string
		if open == '{' {
			token, err := d.Token()
			if err != nil {
				return err
			}
			key, _ = token.(string)
		}
		if err := read(key); err != nil {
			return err
		}
	}
	_, err = d.Token() // the closing bracket
	return err
}
