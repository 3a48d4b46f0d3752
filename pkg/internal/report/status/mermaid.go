package status

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

// Mermaid draws nothing above 50,000 characters or 500 edges, and a graph is
// unreadable well before that.
const (
	maxGraphText  = 20_000
	maxGraphNodes = 60
	maxGraphEdges = 200
)

type graph struct {
	strings.Builder
	nodes, edges int
}

// node draws a box and returns its ID, which counts from 1. A name cannot be the ID, since it may be one of Mermaid's keywords.
func (g *graph) node(lines ...string) int {
	for i := range lines {
		lines[i] = mermaidText(lines[i])
	}
	g.nodes++
	fmt.Fprintf(g, "  n%d[\"%s\"]\n", g.nodes, strings.Join(lines, "<br>"))
	return g.nodes
}

// edge draws an arrow, unless from is 0, which stands for an environment that has no box.
func (g *graph) edge(from, to int) {
	if from > 0 {
		g.edges++
		fmt.Fprintf(g, "  n%d --> n%d\n", from, to)
	}
}

func (g *graph) fits() bool {
	return g.Len() <= maxGraphText && g.nodes <= maxGraphNodes && g.edges <= maxGraphEdges
}

func (g *graph) codeBlock() string { return "\n```mermaid\nflowchart LR\n" + g.String() + "```\n" }

// mermaidText replaces each character that Mermaid might read as syntax, HTML or Markdown with its entity code.
func mermaidText(text string) string {
	var out strings.Builder
	for _, r := range escape.OneLine(text) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,-/", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	// Mermaid finds its direction statement even within quotes.
	return strings.ReplaceAll(out.String(), "direction ", "direction#32;")
}

// mermaid returns the most detailed graph that is small enough to read.
func (r *Report) mermaid() string {
	switch g := r.graphByConfig(); {
	case g.nodes == 0:
		return ""
	case g.fits():
		return g.codeBlock()
	}
	if g := r.graphByName(); g.fits() {
		return "\nEach box counts the configs that have an environment of that name.\n" + g.codeBlock()
	}
	return "\nThere are too many environments for a graph; give `keelson status` a narrower PATH.\n"
}

func (r *Report) graphByConfig() *graph {
	g := &graph{}
	for i, c := range r.Configs {
		fmt.Fprintf(g, "  subgraph c%d[\"%s\"]\n  direction LR\n", i+1, mermaidText(c.Name))
		ids := map[string]int{}
		for _, e := range c.Environments {
			lines := []string{e.Name}
			for _, a := range e.Artifacts {
				lines = append(lines, a.label())
			}
			ids[e.Name] = g.node(append(lines, e.Health)...)
		}
		for _, e := range c.Environments {
			for _, upstream := range e.DependsOn {
				g.edge(ids[upstream], ids[e.Name])
			}
		}
		g.WriteString("  end\n")
	}
	return g
}

func (a Artifact) label() string {
	text := a.Reference + " has no version"
	if a.Current != nil {
		text = a.Reference + " " + a.Current.name
	}
	if a.Pin != nil {
		text += ", pinned"
	}
	if len(a.Waiting) > 0 {
		text += ", " + a.Waiting[0].name + " waits"
	}
	return text
}

// graphByName draws one box for all environments of the same name, and one for all previews.
func (r *Report) graphByName() *graph {
	counts := map[string]map[string]int{} // by environment name, then by health
	upstreams := map[string][]string{}
	for _, c := range r.Configs {
		for _, e := range c.Environments {
			if e.Preview != "" {
				e.Name = "all previews"
			}
			if counts[e.Name] == nil {
				counts[e.Name] = map[string]int{}
			}
			counts[e.Name][e.Health]++
			upstreams[e.Name] = append(upstreams[e.Name], e.DependsOn...)
		}
	}
	g := &graph{}
	ids := map[string]int{}
	boxNames := slices.Sorted(maps.Keys(counts))
	for _, name := range boxNames {
		lines := []string{name}
		for _, health := range slices.Sorted(maps.Keys(counts[name])) {
			lines = append(lines, fmt.Sprintf("%d %s", counts[name][health], health))
		}
		ids[name] = g.node(lines...)
	}
	for _, name := range boxNames {
		for _, upstream := range names.SortedUnique(upstreams[name]) {
			g.edge(ids[upstream], ids[name])
		}
	}
	return g
}
