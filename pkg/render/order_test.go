package render_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/render"
)

// rendered returns the output of a source tree, by path.
func rendered(t rapid.TB, tree fstest.MapFS) map[string]string {
	t.Helper()
	plan, err := engine.Render{Chain: engine.Always(render.Run)}.Run(context.Background(), source.Read(tree, krmfile.Everything))
	if err != nil {
		t.Fatal(err)
	}
	if plan.Findings.Has(api.Error) || len(plan.Files) == 0 {
		t.Fatalf("rendered %d files: %v", len(plan.Files), plan.Findings)
	}
	files := map[string]string{}
	for _, f := range plan.Files {
		files[f.Path] = string(f.Data)
	}
	return files
}

func example(t *testing.T, name string) fstest.MapFS {
	tree, folder := fstest.MapFS{}, os.DirFS("../../examples/"+name)
	err := fs.WalkDir(folder, ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			tree[file] = &fstest.MapFile{}
			tree[file].Data, err = fs.ReadFile(folder, file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// Files are read in the order of their names, so renaming is what shuffles
// them. The config keeps its name, which the output records.
func TestOrderOfFilesDoesNotMatter(t *testing.T) {
	tree := example(t, "shop")
	want := rendered(t, tree)
	for seed := range uint64(10) {
		random, renamed := rand.New(rand.NewPCG(seed, 0)), fstest.MapFS{}
		for _, file := range slices.Sorted(maps.Keys(tree)) {
			name := path.Base(file)
			if path.Ext(name) == ".yaml" && !strings.HasPrefix(name, "delivery.") {
				name = fmt.Sprintf("%c-%s", 'a'+random.IntN(26), name)
			}
			renamed[path.Join(path.Dir(file), name)] = tree[file]
		}
		got := rendered(t, renamed)
		if len(got) != len(want) {
			t.Fatalf("seed %d: got %d files, want %d", seed, len(got), len(want))
		}
		for file := range want {
			if got[file] != want[file] {
				t.Fatalf("seed %d: %s was\n%s\nand is now\n%s", seed, file, want[file], got[file])
			}
		}
	}
}

func TestOrderOfItemsDoesNotMatter(t *testing.T) {
	for _, name := range []string{"shop", "fiaas", "platform"} {
		t.Run(name, func(t *testing.T) {
			tree, items := example(t, name), node.Seq()
			for _, file := range slices.Sorted(maps.Keys(tree)) {
				roots, err := node.Parse(tree[file].Data)
				if err != nil {
					t.Fatal(err)
				}
				for i, root := range roots {
					kube.SetAnnotation(root, kioutil.PathAnnotation, file)
					kube.SetAnnotation(root, kioutil.IndexAnnotation, strconv.Itoa(i))
					items.Content = append(items.Content, root)
				}
			}
			var first string
			for seed := range uint64(4) {
				rand.New(rand.NewPCG(seed, 0)).Shuffle(len(items.Content), func(i, j int) {
					items.Content[i], items.Content[j] = items.Content[j], items.Content[i]
				})
				input, err := node.Encode(node.Map("apiVersion", "config.kubernetes.io/v1", "kind", "ResourceList", "items", items))
				if err != nil {
					t.Fatal(err)
				}
				code, output, messages := serve(t, input)
				if code != 0 || len(itemsIn(t, output)) <= len(items.Content) {
					t.Fatalf("rendered nothing, with the exit code %d: %s", code, messages)
				}
				if seed == 0 {
					first = string(output)
				} else if string(output) != first {
					t.Fatalf("seed %d gives\n%s\nand seed 0\n%s", seed, output, first)
				}
			}
		})
	}
}
