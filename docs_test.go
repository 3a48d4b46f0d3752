package keelson_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinksResolve(t *testing.T) {
	for _, page := range append(pages(t), "README.md") {
		for _, target := range links(page, textOf(t, page)) {
			file, anchor, _ := strings.Cut(target, "#")
			if _, err := os.Stat(file); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, file)
			} else if anchor != "" && !slices.Contains(anchors(textOf(t, file)), anchor) {
				t.Errorf("%s links to #%s, which is no heading of %s", page, anchor, file)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	_, table, _ := strings.Cut(textOf(t, "README.md"), "\n## Documentation\n")
	listed := links("README.md", table)
	for _, page := range pages(t) {
		if !slices.Contains(listed, page) {
			t.Errorf("the README's table lacks %s", page)
		}
	}
}

func TestEveryFunctionHasItsPage(t *testing.T) {
	var want []string
	for _, main := range glob(t, "functions/*/main.go") {
		want = append(want, "docs/"+path.Dir(main)+".md")
	}
	got := glob(t, "docs/functions/*.md")
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("the pages are\n%q\nand the functions need\n%q", got, want)
	}
}

func TestArchitectureNamesEveryPackage(t *testing.T) {
	_, section, _ := strings.Cut(textOf(t, "docs/architecture.md"), "\n## Packages\n")
	for _, pkg := range list(t, "./pkg/internal/...", "./internal/...") {
		if !strings.Contains(section, "`"+strings.TrimPrefix(pkg, "pkg/internal/")+"`") {
			t.Errorf("docs/architecture.md lacks %s", pkg)
		}
	}
}

// Each YAML block starts with its file's name, and has "# …" where it skips lines.
// The tests in examples hold the golden output to a real render.
func TestReadmeQuotesTheExample(t *testing.T) {
	const config = "examples/canary/delivery.yaml"
	files := map[string]string{config: textOf(t, config)}
	for _, file := range txtar.Parse([]byte(textOf(t, "testdata/examples/canary.txtar"))).Files {
		files[file.Name] = string(file.Data)
	}
	quoted := 0
	for _, block := range codeBlock.FindAllStringSubmatch(textOf(t, "README.md"), -1) {
		if block[1] != "yaml" {
			continue
		}
		quoted++
		name, quote, _ := strings.Cut(strings.TrimPrefix(block[2], "# "), "\n")
		rest := files[name]
		for _, part := range regexp.MustCompile(`(?m)^ *# …\n`).Split(quote, -1) {
			_, after, found := strings.Cut("\n"+rest, "\n"+part)
			if !found {
				t.Fatalf("the README quotes what %s does not have:\n%s", name, part)
			}
			rest = after
		}
	}
	if quoted < 2 {
		t.Errorf("the README has %d YAML blocks, and needs a config and its output", quoted)
	}
}

func pages(t *testing.T) []string {
	return append(glob(t, "docs/*.md"), glob(t, "docs/*/*.md")...)
}

// links returns the targets of a page's relative links, as paths from the repository's root.
func links(page, text string) []string {
	var targets []string
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(codeBlock.ReplaceAllString(text, ""), ""), -1) {
		switch target := match[1]; {
		case strings.HasPrefix(target, "#"):
			targets = append(targets, page+target)
		case !strings.Contains(target, "://"):
			targets = append(targets, path.Join(path.Dir(page), target))
		}
	}
	return targets
}

// anchors names a page's headings as GitHub does.
func anchors(text string) []string {
	var all []string
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
		anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		if seen[anchor]++; seen[anchor] > 1 {
			anchor = fmt.Sprintf("%s-%d", anchor, seen[anchor]-1)
		}
		all = append(all, anchor)
	}
	return all
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	files, err := fs.Glob(os.DirFS("."), pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return files
}

func textOf(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
