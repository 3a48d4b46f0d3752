package sync_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/internal/testbed"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

func corpus(t *testing.T, name string) string {
	return filepath.Join(testbed.Corpus(t), "seek", name)
}

func itemsOf(data []byte) []*yaml.Node {
	return node.Items(node.Get(must(node.Parse(data))[0], "items"))
}

// compareItems compares text, so that comments and quotes count.
func compareItems(t *testing.T, folder string, got []*yaml.Node) {
	t.Helper()
	want := itemsOf(must(os.ReadFile(filepath.Join(folder, "expected.yaml"))))
	if diff := udiff.Unified("expected", "got", string(must(node.Encode(want...))), string(must(node.Encode(got...)))); diff != "" {
		t.Error(diff)
	}
}

func TestCorpusSync(t *testing.T) {
	folder := corpus(t, "sync/local-checkout")
	code, stdout, stderr := serve(t, folder, string(must(os.ReadFile(filepath.Join(folder, "input.yaml")))))
	if code != 0 || stderr != "" {
		t.Fatalf("exit %d: %s", code, stderr)
	}
	compareItems(t, folder, itemsOf([]byte(stdout)))
}

// These cases are the items of a package, whose variables the original has in its test's code.
func TestCorpusSettersAndTemplates(t *testing.T) {
	for name, variables := range map[string]string{
		"set/value":                "{name: replicas, value: 7}",
		"set/list_values/multiple": "{name: hosts, listValues: [test.com, example-2.com, hello.com]}",
		"template/simple":          "",
		"template/sub-template":    "",
	} {
		t.Run(name, func(t *testing.T) {
			folder, dir := corpus(t, name), t.TempDir()
			items := itemsOf(must(os.ReadFile(filepath.Join(folder, "input.yaml"))))
			must(0, os.WriteFile(filepath.Join(dir, "Kptfile"), must(node.Encode(items[0])), 0o600))
			must(0, os.WriteFile(filepath.Join(dir, "object.yaml"), must(node.Encode(items[1])), 0o600))
			code, stdout, stderr := serve(t, dir, strings.Replace(`apiVersion: config.kubernetes.io/v1alpha1
kind: ResourceList
items:
- apiVersion: kpt.seek.com/v1alpha1
  kind: ClusterPackages
  metadata: {name: c}
  spec: {variables: [VARIABLES], packages: [{name: p, local: {directory: .}}]}
`, "VARIABLES", variables, 1))
			if code != 0 || stderr != "" {
				t.Fatalf("exit %d: %s", code, stderr)
			}
			got := itemsOf([]byte(stdout))
			for _, item := range got {
				kube.DeleteMetadata(item, "annotations", "config.kubernetes.io/path")
			}
			compareItems(t, folder, got)
		})
	}
}
