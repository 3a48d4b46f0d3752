package helmrepo

import (
	"reflect"
	"strings"
	"testing"
)

func TestLayouts(t *testing.T) {
	want := map[string]Entry{"1.10": {Version: "1.10", URLs: []string{"a.tgz"}}}
	for _, text := range []string{
		"apiVersion: v1\nentries:\n  a:\n  - dependencies:\n    - version: 9.0.0\n    description: |\n      version: 8\n    urls:\n    - a.tgz\n    version: 1.10\n  b: []\ngenerated: x\n",
		"entries:\r\n    'a':\r\n        -\r\n            version: '1.10'\r\n            urls: [a.tgz]\r\n        - {version: 2.0.0, urls: [b], removed: true}\r\n",
		"entries: {a: [{version: 1.10, urls: [a.tgz]}]}\n",
		`{"entries": {"b": null, "a": [{"version": "1.10", "urls": ["a.tgz"]}]}}`,
	} {
		index, err := scanIndex(strings.NewReader(text))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got, err := index.Entries("a"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "<html>", `{"entries": {"a": [`} {
		if _, err := scanIndex(strings.NewReader(text)); err == nil {
			t.Errorf("%q passes for an index", text)
		}
	}
}
