package render_test

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm/host"
	"github.com/keelson-fn/keelson/pkg/render"
)

// serve runs the function as kpt would.
func serve(t testing.TB, input []byte) (code int, stdout []byte, stderr string) {
	var out, messages bytes.Buffer
	code = host.Function{Run: render.Run, Emits: true, Standalone: render.Standalone()}.Serve(t.Context(), bytes.NewReader(input), &out, &messages)
	return code, out.Bytes(), messages.String()
}

const smallList = `apiVersion: config.kubernetes.io/v1
kind: ResourceList
functionConfig: {apiVersion: v1, kind: ConfigMap, metadata: {name: f}, data: {environment: dev}}
items:
- apiVersion: keelson.dev/v1
  kind: DeliveryConfig
  metadata: {name: a, annotations: {config.kubernetes.io/path: delivery.yaml}}
  spec:
    application: a
    environments:
    - name: dev
      namespace: a
      locations: {account: c}
      resources:
      - kind: k8s/resource@v1
        spec: {template: {apiVersion: v1, kind: ConfigMap, metadata: {name: m}, data: {k: v}}}
- {apiVersion: v1, kind: Namespace, metadata: {name: other}}
`

// The option path would have the function read folders of this machine.
var mayNameFolder = regexp.MustCompile(`(?i)(^|[^/])path["']?\s*[:,}]|\\`)

// A ResourceList is refused with a message, or answered with one. After a
// refusal no item is lost, and after success a second run changes nothing.
func FuzzResourceList(f *testing.F) {
	f.Add([]byte(smallList))
	f.Add([]byte(strings.Replace(smallList, "k8s/resource@v1", "k8s/unknown@v1", 1)))
	for _, work := range []string{`"request":{"function":"include"}`, `"request":{"function":"include","index":-1}`, `"request":{"function":"verify","index":-1}`,
		`"request":{"function":"identity"}`, `"request":{"function":"plugin"}`, `"request":{"function":"credentials"}`, `"request":{"function":"application"}`,
		`"place":{"environment":"gone"}`, `"place":{"account":"../.."}`, `"place":{"stage":"../x"}`} {
		f.Add([]byte(strings.Replace(smallList, "{name: other}",
			`{name: other, annotations: {keelson.dev/work: '{"place":{"config":"a","environment":"dev","account":"c","stage":"deploy"},`+work+`}'}}`, 1)))
	}
	for _, item := range []string{"", "text", "[]", "{}", "{kind: 1, metadata: text}", "{kind: A, metadata: {name: [a], annotations: [a]}}", "{kind: A, kind: B}", "&a {a: *a}"} {
		f.Add([]byte(smallList + "- " + item))
	}
	for _, field := range []string{"items: text", "items: {a: b}", "items:", "functionConfig: text", "functionConfig:", "results: text", "results: [~]", "results: [{severity: error}]"} {
		f.Add([]byte("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n" + field))
	}
	f.Add([]byte(`{"apiVersion": "config.kubernetes.io/v1alpha1", "kind": "ResourceList", "items": []}`))
	f.Add([]byte("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n- &a {apiVersion: v1, kind: A, metadata: &m {name: a}}\n- {kind: B, metadata: *m}\nresults: [{message: m}]"))
	f.Fuzz(func(t *testing.T, input []byte) {
		if mayNameFolder.Match(input) {
			return
		}
		code, output, messages := serve(t, input)
		if (code != exit.Done) != strings.Contains(messages, "error: ") {
			t.Fatalf("exit code %d, with the messages %q", code, messages)
		}
		// Items that are not ours pass unread, even those beyond our own reader's limits.
		sent, err := node.Parse(input)
		if err != nil || code != exit.Done && len(output) == 0 {
			return
		}
		items := itemsIn(t, output)
		if code != exit.Done {
			if len(sent) == 1 && len(node.Items(node.Get(sent[0], "items"))) > len(items) {
				t.Fatalf("a refusal lost items:\n%s", output)
			}
			return
		}
		code, second, messages := serve(t, output)
		if code != exit.Done || strings.Join(itemsIn(t, second), "") != strings.Join(items, "") {
			t.Fatalf("the first run gave\n%s\nand the second\n%s%s", output, second, messages)
		}
	})
}

// itemsIn returns the items of a ResourceList as text, sorted.
func itemsIn(t testing.TB, list []byte) []string {
	t.Helper()
	roots, err := node.Parse(list)
	if err != nil || len(roots) != 1 || node.Text(roots[0], "kind") != "ResourceList" {
		t.Fatalf("this is no ResourceList (%v):\n%s", err, list)
	}
	var items []string
	for _, item := range node.Items(node.Get(roots[0], "items")) {
		data, err := node.Encode(item)
		if err != nil {
			t.Fatal(err)
		}
		items = append(items, string(data))
	}
	slices.Sort(items)
	return items
}
