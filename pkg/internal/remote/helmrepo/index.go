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
type Index struct{ charts map[string]*versions }

type versions struct {
	decoded []Entry
	// lists are YAML lists of entries, which are decoded only for the charts that are asked for.
	lists []string
}

var errNoIndex = errors.New("the reply is not a Helm repository's index; check that the repository is the URL that helm repo add takes")

// Names returns the charts' names, sorted.
func (i *Index) Names() []string { return slices.Sorted(maps.Keys(i.charts)) }

// Entries returns the versions of a chart that can be downloaded. Of two entries for one, the first counts.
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
	for _, text := range chart.lists {
		var list []Entry
		if err := yaml.Unmarshal([]byte(text), &list); err != nil {
			return nil, fmt.Errorf("an entry of %s cannot be read (%w); have the index made again with helm repo index", name, err)
		}
		add(list)
	}
	return entries, nil
}

func (i *Index) chart(name string) *versions {
	if i.charts[name] == nil {
		i.charts[name] = &versions{}
	}
	return i.charts[name]
}

// scan reads an index in YAML or, as helm repo index --json writes it, in JSON.
func scan(body io.Reader) (*Index, error) {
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
	index := &Index{charts: map[string]*versions{}}
	if isJSON {
		return index, index.scanJSON(json.NewDecoder(r))
	}
	return index, index.scanYAML(r)
}

func (i *Index) scanJSON(d *json.Decoder) error {
	found := false
	err := members(d, '{', func(key string) error {
		if key != "entries" {
			return d.Decode(&json.RawMessage{})
		}
		found = true
		return members(d, '{', func(name string) error {
			chart := i.chart(name)
			return members(d, '[', func(string) error {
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

// members calls read at each value of an object or an array, which may be null.
func members(d *json.Decoder, open json.Delim, read func(key string) error) error {
	if token, err := d.Token(); err != nil || token == nil {
		return err
	} else if token != open {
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
	_, err := d.Token()
	return err
}
