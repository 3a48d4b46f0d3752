package patch

import (
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

func parse(t *testing.T, text string) []*yaml.Node {
	t.Helper()
	documents, err := node.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for i := range documents {
		documents[i] = node.Canonical(documents[i])
	}
	return documents
}

func encode(t *testing.T, documents ...*yaml.Node) string {
	t.Helper()
	text, err := node.Encode(documents...)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// applyAll also checks that Apply changes neither its argument nor the patch.
func applyAll(t *testing.T, input, text string, target *Target) ([]*yaml.Node, error) {
	t.Helper()
	patches, err := Parse(text, target)
	if err != nil {
		return nil, err
	}
	current := parse(t, input)
	for _, p := range patches {
		var next []*yaml.Node
		for _, object := range current {
			before := encode(t, object)
			scratch, matched, err := p.Apply(object)
			if err != nil {
				return nil, err
			}
			if matched {
				node.WalkScalars(scratch, func(_ []string, scalar *yaml.Node, _ bool) { scalar.Value = "scribbled" })
			}
			if after := encode(t, object); after != before {
				t.Fatalf("Apply changed its argument, or shares nodes with it:\n%s", after)
			}
			if result, _, _ := p.Apply(object); result != nil {
				next = append(next, result)
			}
		}
		current = next
	}
	return current, nil
}

func TestCommentsOrderAndMeaningSurvive(t *testing.T) {
	const object = "kind: Thing\nspec:\n  # above\n  z: 1 # behind\n  a: \"on\"\nmetadata:\n  name: a\n"
	const want = "kind: Thing\nspec:\n  # above\n  z: \"012\" # behind\n  a: \"on\"\n  mode: 420 # octal\nmetadata:\n  name: a\n"
	for _, text := range []string{
		"spec:\n  mode: 0644 # octal\n  z: '012'",
		"- {op: replace, path: /spec/z, value: '012'}\n- op: add\n  path: /spec/mode\n  value: 0644 # octal",
	} {
		got, err := applyAll(t, object, text, &Target{})
		if err != nil || encode(t, got...) != want {
			t.Errorf("%s\ngave %v:\n%s", text, err, encode(t, got...))
		}
	}
}

func TestBeyondKustomize(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: shop}\nspec: "
	const service = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: "
	for name, c := range map[string]struct{ object, patch, want string }{
		"any namespace":    {pod + "{}", "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {a: b}}", pod + "{a: b}"},
		"other namespace":  {pod + "{}", "{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: x}, spec: {a: b}}", pod + "{}"},
		"newer list":       {pod + "{schedulingGates: [{name: a}]}", pod + "{schedulingGates: [{name: b}]}", pod + "{schedulingGates: [{name: b}, {name: a}]}"},
		"protocol omitted": {service + "{ports: [{port: 53, protocol: UDP}]}", service + "{ports: [{port: 53, name: a}]}", service + "{ports: [{port: 53, protocol: UDP, name: a}]}"},
		"protocol default": {service + "{ports: [{port: 53}]}", service + "{ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]}", service + "{ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]}"},
		"replace an entry": {pod + "{volumes: [{name: a, emptyDir: {}}]}", pod + "{volumes: [{name: a, $patch: replace, nfs: {}}]}", pod + "{volumes: [{name: a, nfs: {}}]}"},
		"replace it all":   {pod + "{a: b}", pod + "{c: d}\n$patch: replace", pod + "{c: d}"},
		"repeated key":     {pod + "{volumes: [{name: a}, {name: a}]}", pod + "{volumes: [{name: a, $patch: delete}]}", pod + "{volumes: []}"},
	} {
		got, err := applyAll(t, c.object, c.patch, nil)
		if err != nil || node.Hash(got...) != node.Hash(parse(t, c.want)...) {
			t.Errorf("%s gave %v:\n%s", name, err, encode(t, got...))
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		patch  string
		target *Target
		want   string
	}{
		{"# nothing", nil, "is empty"},
		{"a: [", nil, "not valid YAML"},
		{"patch.yaml", nil, "use path"},
		{web + "---\nspec: {}", nil, "document 2: this patch does not say"},
		{pod("$retainKeys: [a]"), nil, "only to kubectl"},
		{pod("containers: [{image: a}]"), nil, "containers is merged by name"},
		{pod("containers: [{name: x}, {name: x}]"), nil, "name x twice"},
		{pod("tolerations: [{key: a, $patch: delete}]"), nil, "has no merge key"},
		{"metadata: {$patch: delete}", deployments, "beside kind"},
		{mark, &Target{Name: "*"}, "target.name must be a regular expression"},
		{mark, &Target{LabelSelector: "a in b"}, "target.labelSelector must be a selector"},
		{"{op: remove, path: /a}", deployments, "form a list"},
		{"- {op: delete, path: /a}", deployments, "op must be"},
		{"- {op: add, path: /a}", deployments, "needs a value"},
		{"- {op: remove, path: spec}", deployments, "path must look like"},
		{"- {op: copy, path: /a}", deployments, "from must look like"},
		{"- {op: remove, path: ''}", deployments, "leave no object"},
		{"- {op: move, from: /spec, path: /spec/a}", deployments, "into itself"},
		{"- {op: add, path: /spec/replicas/a, value: 1}", deployments, "/spec/replicas is not a mapping"},
		{"- {op: remove, path: " + app + "/args/-}", deployments, "no position"},
	} {
		if _, err := applyAll(t, objects, c.patch, c.target); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\ngave %v, want %q", c.patch, err, c.want)
		}
	}
}
