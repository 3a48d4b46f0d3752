package hashdependency_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/fn/hashdependency"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

// The two hashes that kpt.seek.com's own function is known to give.
const (
	configMapHash = "dfa6c3c082ad3ee44f29b13328af93f4c00e9438e93f7c8b5a58dd389cd491e6"
	anotherHash   = "86db829e5f05670ba1162010566a09090bedd562d9f7b95dd94cb98447978f3a"
)

const (
	configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: my-config-map, namespace: example}, data: {}}"
	another   = "{apiVersion: custom-namespace.seek.com/v1, kind: AnotherType, metadata: {name: another-type, namespace: example}, data: {}}"
	hashKey   = "ConfigMap/my-config-map"
	asks      = "kpt.seek.com/hash-dependency: " + hashKey
	auto      = "keelson.dev/hash-dependency: auto"
)

// object returns one in the namespace example. Annotations and rest are the insides of flow maps.
func object(kind, name, annotations, rest string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s, namespace: example, annotations: {%s}}, %s}", kind, name, annotations, rest)
}

func resourceList(items ...string) string {
	text := "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n"
	for _, item := range items {
		text += "- " + strings.ReplaceAll(item, "\n", "\n  ") + "\n"
	}
	return text
}

func serve(input string) (stdout, stderr string, code int) {
	var out, messages bytes.Buffer
	f := host.Function{Run: hashdependency.Run, Alone: hashdependency.Run}
	code = f.Serve(context.Background(), strings.NewReader(input), &out, &messages)
	return out.String(), messages.String(), code
}

func itemsOf(t *testing.T, list string) []*yaml.Node {
	t.Helper()
	roots, err := node.Parse([]byte(list))
	if err != nil {
		t.Fatal(err)
	}
	return node.Items(node.Get(roots[0], "items"))
}

// run returns the resulting items, after checking that a second run changes nothing.
func run(t *testing.T, items ...string) []*yaml.Node {
	t.Helper()
	first, stderr, code := serve(resourceList(items...))
	if code != 0 || stderr != "" {
		t.Fatalf("exit code %d: %s", code, stderr)
	}
	if second, _, _ := serve(first); second != first {
		t.Errorf("a second run gives\n%s\nafter\n%s", second, first)
	}
	return itemsOf(t, first)
}

// hashes returns the results in the part at a dotted path.
func hashes(n *yaml.Node, path string) map[string]string {
	found := map[string]string{}
	for key, value := range node.Fields(node.Get(n, strings.Split(strings.TrimPrefix(path+".metadata.annotations", "."), ".")...)) {
		if !strings.Contains(key.Value, "hash-dependency") {
			found[key.Value] = value.Value
		}
	}
	return found
}

func TestKnownHashesWhateverTheSpellingOrOrder(t *testing.T) {
	requester := object("Deployment", "web", asks+", kpt.seek.com/hash-dependency/other: AnotherType/another-type", "spec: {}")
	want := map[string]string{hashKey: configMapHash, "AnotherType/another-type": anotherHash}
	for name, target := range map[string]string{
		"flow style": configMap,
		"comments":   "# above\napiVersion: v1 # behind\nkind: ConfigMap\nmetadata: # of a key\n  # within\n  name: my-config-map\n  namespace: example\ndata: {} # empty\n# below",
		"key order":  `{data: {}, metadata: {namespace: 'example', name: "my-config-map"}, kind: ConfigMap, apiVersion: v1}`,
		"file name": object("ConfigMap", "my-config-map", `config.kubernetes.io/path: a/b.yaml, config.kubernetes.io/index: "3", `+
			`internal.config.kubernetes.io/path: a/b.yaml, internal.config.kubernetes.io/index: "3", config.k8s.io/id: "7", internal.kpt.dev/upstream-identifier: x`, "data: {}"),
	} {
		t.Run(name, func(t *testing.T) {
			for _, result := range []*yaml.Node{run(t, requester, target, another)[0], run(t, another, target, requester)[2]} {
				if got := hashes(result, ""); !maps.Equal(got, want) {
					t.Errorf("got %v, want %v", got, want)
				}
			}
		})
	}
}

func TestDifferentContentGivesDifferentHashes(t *testing.T) {
	seen := map[string]string{}
	for _, data := range []string{`{}`, `{a: "1"}`, `{a: 1}`, `{b: "1"}`, `{a: "1\n"}`, `{a: "1 # text"}`, `{a: "x\n# one\n"}`, `{a: "x\n# two\n"}`} {
		hash := hashes(run(t, object("Pod", "web", asks, ""), object("ConfigMap", "my-config-map", "", "data: "+data))[0], "")[hashKey]
		if other, ok := seen[hash]; ok {
			t.Errorf("%s and %s both give %q", other, data, hash)
		}
		seen[hash] = data
	}
}

func TestEveryWorkloadKind(t *testing.T) {
	const spec = "spec: {containers: [{name: a, envFrom: [{configMapRef: {name: my-config-map}}]}]}"
	for kind, path := range map[string]string{
		"Deployment": "spec.template", "StatefulSet": "spec.template", "DaemonSet": "spec.template", "ReplicaSet": "spec.template",
		"ReplicationController": "spec.template", "Job": "spec.template", "Rollout": "spec.template", "PodTemplate": "template",
		"CronJob": "spec.jobTemplate.spec.template", "ScaledJob": "spec.jobTargetRef.template", "FlinkDeployment": "spec.podTemplate",
	} {
		nest := func(template string) string {
			if kind == "FlinkDeployment" {
				template = "apiVersion: v1, kind: Pod, " + template
			}
			for _, key := range slices.Backward(strings.Split(path, ".")) {
				template = key + ": {" + template + "}"
			}
			return template
		}
		for name, workload := range map[string]string{
			"named":                object(kind, "web", "", nest("metadata: {name: pod, annotations: {"+asks+"}}, "+spec)),
			"auto on the template": object(kind, "web", "", nest("metadata: {annotations: {"+auto+"}}, "+spec)),
			"auto on the workload": object(kind, "web", auto, nest(spec)),
		} {
			t.Run(kind+"/"+name, func(t *testing.T) {
				result := run(t, workload, configMap)[0]
				if got := hashes(result, path)[hashKey]; got != configMapHash || len(hashes(result, "")) > 0 {
					t.Errorf("the template has %q, and the workload %v", got, hashes(result, ""))
				}
			})
		}
	}
}

func TestAChangeTravelsAlongAChain(t *testing.T) {
	first := object("Pod", "web", "kpt.seek.com/hash-dependency: Secret/middle", "")
	middle := object("Secret", "middle", asks, "")
	want := hashes(run(t, first, middle, configMap)[0], "")
	if got := hashes(run(t, configMap, middle, first)[2], ""); len(got) != 1 || !maps.Equal(got, want) {
		t.Errorf("in reverse order: got %v, want %v", got, want)
	}
	if got := hashes(run(t, first, middle, object("ConfigMap", "my-config-map", "", "data: {a: b}"))[0], ""); maps.Equal(got, want) {
		t.Error("a change at the end did not reach the start")
	}
}

func TestAutoFindsEveryUse(t *testing.T) {
	items := []string{object("Pod", "web", auto, `spec: {
		imagePullSecrets: [{name: pull}],
		initContainers: [{name: a, envFrom: [{secretRef: {name: from}}, {configMapRef: {name: from}}, {secretRef: {name: elsewhere}}]}],
		containers: [{name: b, env: [{name: A, valueFrom: {secretKeyRef: {name: key, key: a}}}, {name: B, valueFrom: {configMapKeyRef: {name: key, key: a}}}]}],
		volumes: [{name: a, secret: {secretName: volume}}, {name: b, configMap: {name: volume}}, {name: c, persistentVolumeClaim: {claimName: disk}},
		  {name: d, projected: {sources: [{secret: {name: projected}}, {configMap: {name: projected}}]}},
		  {name: e, secret: {secretName: sealed}}, {name: f, secret: {secretName: external}}]}`),
		object("SealedSecret", "sealed", "", "spec: {encryptedData: {a: AgB}}"),
		object("ExternalSecret", "maker", "", "spec: {target: {name: external}}"),
		object("ConfigMap", "unused", "", ""), object("PersistentVolumeClaim", "disk", "", ""),
		"{apiVersion: v1, kind: Secret, metadata: {name: elsewhere, namespace: other}}",
	}
	plain := []string{"ConfigMap/from", "ConfigMap/key", "ConfigMap/projected", "ConfigMap/volume", "Secret/from", "Secret/key", "Secret/projected", "Secret/pull", "Secret/volume"}
	for _, target := range plain {
		kind, name, _ := strings.Cut(target, "/")
		items = append(items, object(kind, name, "", ""))
	}
	items[0] = strings.ReplaceAll(items[0], "\t", " ")
	want := slices.Sorted(slices.Values(append(plain, "Secret/sealed", "Secret/external")))
	if got := slices.Sorted(maps.Keys(hashes(run(t, items...)[0], ""))); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyTheCiphertextOfSopsCounts(t *testing.T) {
	hash := func(value, recipient string) string {
		secret := object("Secret", "db", "", fmt.Sprintf(`data: {a: "ENC[%s]"}, sops: {mac: "ENC[m]", version: 3.9.0, age: [{recipient: %s}]}`, value, recipient))
		return hashes(run(t, object("Pod", "web", "kpt.seek.com/hash-dependency: Secret/db", ""), secret)[0], "")["Secret/db"]
	}
	if hash("a", "one") != hash("a", "two") {
		t.Error("a new recipient changed the hash")
	}
	if hash("a", "one") == hash("b", "one") {
		t.Error("a new value left the hash as it was")
	}
}

func TestLongNamesGetValidKeys(t *testing.T) {
	long := strings.Repeat("a", 70)
	pod := object("Pod", "web", "kpt.seek.com/hash-dependency-1: ConfigMap/"+long+"1, kpt.seek.com/hash-dependency-2: ConfigMap/"+long+"2", "")
	got := hashes(run(t, pod, object("ConfigMap", long+"1", "", ""), object("ConfigMap", long+"2", "", ""))[0], "")
	for key := range got {
		if len(key) > len("ConfigMap/")+63 {
			t.Errorf("Kubernetes refuses the key %s", key)
		}
	}
	if len(got) != 2 {
		t.Errorf("got %v, want two hashes", got)
	}
}

func TestWhatPeopleWroteStays(t *testing.T) {
	stdout, stderr, _ := serve(resourceList(configMap, `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web # the shop
  namespace: example
  labels: &labels
    app: web
  annotations:
    # why
    kpt.seek.com/hash-dependency/config: ConfigMap/my-config-map
    ConfigMap/my-config-map: old # generated
spec:
  selector:
    matchLabels: *labels`))
	for _, want := range []string{"web # the shop", "# why", "hash-dependency/config:", configMapHash + " # generated", "matchLabels: *labels"} {
		if !strings.Contains(stdout, want) {
			t.Errorf("the result lacks %q:\n%s%s", want, stdout, stderr)
		}
	}
}

func TestRefusals(t *testing.T) {
	asking := func(name, target string) string {
		return object("ConfigMap", name, "kpt.seek.com/hash-dependency: "+target, "")
	}
	for want, items := range map[string][]string{
		"write Kind/name":                                    {asking("a", "settings")},
		`"v1/ConfigMap/b" does not name`:                     {asking("a", "v1/ConfigMap/b")},
		"did you mean ConfigMap/my-config-map":               {asking("a", "configmap/my-config-map"), configMap},
		"only one in the namespace other":                    {asking("a", "Secret/b"), "{apiVersion: v1, kind: Secret, metadata: {name: b, namespace: other}}"},
		"Expected 1, got 2":                                  {asking("a", hashKey), configMap, configMap},
		"Expected 1, got 0":                                  {object("Job", "a", "", "spec: {template: {metadata: {annotations: {"+asks+"}}}}")},
		"cycle, ConfigMap/example/a -> ConfigMap/example/a,": {asking("a", "ConfigMap/a")},
		"cycle, ConfigMap/example/b -> ConfigMap/example/c -> ConfigMap/example/b,": {asking("a", "ConfigMap/b"), asking("b", "ConfigMap/c"), asking("c", "ConfigMap/b")},
		"auto finds no pod template": {object("Service", "a", auto, "")},
		`is auto, not "true"`:        {object("Pod", "a", "keelson.dev/hash-dependency: true", "")},
	} {
		t.Run(want, func(t *testing.T) {
			input := resourceList(items...)
			stdout, stderr, code := serve(input)
			if code != 2 || !strings.Contains(stderr, want) {
				t.Errorf("exit code %d: %s", code, stderr)
			}
			if node.Hash(itemsOf(t, stdout)...) != node.Hash(itemsOf(t, input)...) {
				t.Errorf("the items have changed:\n%s", stdout)
			}
		})
	}
}
