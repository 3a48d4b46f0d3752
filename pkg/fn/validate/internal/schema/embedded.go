package schema

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"
)

// Each file is a series of blocks, separated by empty lines. A block has a name on its first line, and then a schema
// in JSON. The block of a kind is named "APIVERSION KIND"; the other blocks are types that kinds refer to.
var (
	//go:embed data/kubernetes.txt
	kubernetesData string
	//go:embed data/flux.txt
	fluxData string

	kubernetes, flux library
)

// library is one file of the embedded data.
type library struct {
	indexed sync.Once
	blocks  map[string]*block
	kinds   []kindName // in the file's order
}

// block is one schema of a library. It is compiled on first use.
type block struct {
	text     string
	compiled sync.Once
	schema   *Schema
}

type kindName struct{ apiVersion, kind string }

// index splits the library's file into blocks on the first call, and returns l.
func (l *library) index() *library {
	l.indexed.Do(func() {
		data := kubernetesData
		if l == &flux {
			data = fluxData
		}
		l.blocks = map[string]*block{}
		// Git may have checked the file out with CRLF.
		for text := range strings.SplitSeq(strings.ReplaceAll(data, "\r", ""), "\n\n") {
			name, text, _ := strings.Cut(text, "\n")
			if text == "" {
				continue
			}
			l.blocks[name] = &block{text: text}
			if apiVersion, kind, ok := strings.Cut(name, " "); ok {
				l.kinds = append(l.kinds, kindName{apiVersion, kind})
			}
		}
	})
	return l
}

// load returns the schema of a block, or nil.
func (l *library) load(name string) *Schema {
	b := l.index().blocks[name]
	if b == nil {
		return nil
	}
	b.compiled.Do(func() {
		var err error
		if b.schema, err = compile([]byte(b.text), l == &flux); err != nil {
			panic(fmt.Sprintf("embedded schema %s: %v", name, err))
		}
	})
	return b.schema
}

// Embedded returns the schema of a kind of Kubernetes or Flux, or nil.
func Embedded(apiVersion, kind string) *Schema {
	if strings.Contains(apiVersion, ".fluxcd.io/") {
		return flux.load(apiVersion + " " + kind)
	}
	return kubernetes.load(apiVersion + " " + kind)
}
