package schema

import (
	"encoding/base64"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

func parse(t testing.TB, text string) *yaml.Node {
	t.Helper()
	roots, err := node.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return node.Canonical(roots[0])
}

func read(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestCases(t *testing.T) {
	widget := new(Compiler).Define(parse(t, read(t, "widget.yaml"))).Schema("v1")
	var frame string
	for line := range strings.Lines(read(t, "cases.txt")) {
		if strings.HasPrefix(line, "in ") {
			frame = line[max(0, strings.Index(line, "{")):]
		}
		fields, want, ok := strings.Cut(strings.TrimSpace(line), " => ")
		if !ok || line[0] == '#' {
			continue
		}
		object, s := parse(t, strings.Replace(frame, "@", fields, 1)), widget
		if kind := node.Text(object, "kind"); kind != "Widget" {
			s = Embedded(node.Text(object, "apiVersion"), kind)
		}
		var got []Fault
		for _, f := range s.Check(object) {
			if strings.Contains(f.Message, "hunter2") || strings.Contains(f.Message, "1234567") {
				t.Errorf("%q shows a secret", f.Message)
			}
			if !f.Accepted {
				got = append(got, f)
			}
		}
		rule, path, _ := strings.Cut(want, " ")
		if want == "ok" && len(got) > 0 || want != "ok" && (len(got) != 1 || string(got[0].Rule) != rule || !strings.HasSuffix(strings.Join(got[0].Path, "."), path)) {
			t.Errorf("%s: got %v, want %s", fields, got, want)
		}
	}
}

func TestEncryptedSecretPasses(t *testing.T) {
	secret := parse(t, `{apiVersion: v1, kind: Secret, data: {a: "ENC[AES256_GCM,data:x]"}, immutable: "ENC[x]", sops: {mac: x}}`)
	if faults := Embedded("v1", "Secret").Check(secret); faults != nil {
		t.Error(faults)
	}
}

func TestEveryBlockCompiles(t *testing.T) {
	for _, l := range []*library{&kubernetes, &flux} {
		if len(l.index().kinds) < 15 {
			t.Errorf("there are only %v", l.kinds)
		}
		for name := range l.blocks {
			if l.load(name).resolved().Type != "object" {
				t.Errorf("%s is no object", name)
			}
		}
	}
}

func TestCopiesOfADefinitionShareASchema(t *testing.T) {
	var c Compiler
	text := read(t, "widget.yaml")
	compiled := func(text string) *Schema { return c.Define(parse(t, text)).Schema("v1") }
	if first := compiled(text); first != compiled(text+"\n") || first == compiled(strings.Replace(text, "small", "tiny", 1)) {
		t.Error("schemas are not shared by their content")
	}
	for _, broken := range []string{"bare: null", "bare: {$ref: x}", "bare: {type: [a]}", "bare: {oneOf: [null]}"} {
		if compiled(strings.Replace(text, "bare: {type: object}", broken, 1)) != nil {
			t.Errorf("%s compiles", broken)
		}
	}
}

func TestMisspelt(t *testing.T) {
	for name, want := range map[string]string{
		"apps/v1 Deploymnet": "Deployment", "v1 configmap": "ConfigMap", "helm.toolkit.fluxcd.io/v2 HelmRelaese": "HelmRelease",
		"apps/v2 Deployment": "apps/v1", "app/v1 Deployment": "apps/v1", "v1 Deployment": "apps/v1", "V1 Service": "v1",
		"core/v1 Service": "v1", "networking.k8.io/v1 Ingress": "networking.k8s.io/v1",
		"source.toolkit.fluxcd.io/v1 Kustomization":  "kustomize.toolkit.fluxcd.io/v1",
		"helm.toolkit.fluxcd.io/v2beta1 HelmRelease": "", "notification.toolkit.fluxcd.io/v1 Alert": "",
		"admissionregistration.k8s.io/v1 MutatingAdmissionPolicy": "", "scheduling.k8s.io/v1alpha1 Workload": "",
		"serving.knative.dev/v1 Service": "", "networking.x-k8s.io/v1 Ingress": "", "cert-manager.io/v1 Certificate": "",
	} {
		apiVersion, kind, _ := strings.Cut(name, " ")
		if _, got := Misspelt(apiVersion, kind); want == "" && got != "" || want != "" && !strings.HasSuffix(got, `"`+want+`"?`) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestBase64AgreesWithTheDecoder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[aZ/=\n-]{0,9}`).Draw(t, "text")
		if _, err := base64.StdEncoding.DecodeString(text); (err == nil) != isBase64(text) {
			t.Errorf("%q: the decoder says %v", text, err)
		}
	})
}

func smallApp(t testing.TB) (objects []*yaml.Node) {
	for _, text := range []string{
		`{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, labels: {a: b, c: d}}, spec: {replicas: 2, selector: {matchLabels: {a: b}},
		  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: b, env: [{name: a, value: b}, {name: b, value: c}],
		  ports: [{containerPort: 80}, {containerPort: 81}], resources: {limits: {cpu: 500m, memory: 1Gi}}, readinessProbe: {httpGet: {port: 80}}}]}}}}`,
		`{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {selector: {a: b}, ports: [{port: 80, targetPort: http}]}}`,
		`{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: YQ==}}`,
		`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a}, spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}}`,
		`{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a}, spec: {interval: 1m, prune: true, sourceRef: {kind: GitRepository, name: a}}}`,
	} {
		objects = append(objects, parse(t, text))
	}
	return objects
}

func checkAll(b *testing.B, objects []*yaml.Node) {
	for _, o := range objects {
		if faults := Embedded(node.Text(o, "apiVersion"), node.Text(o, "kind")).Check(o); faults != nil {
			b.Fatal(faults)
		}
	}
}

func BenchmarkCheck18000(b *testing.B) {
	objects := smallApp(b)
	b.ReportAllocs()
	for b.Loop() {
		for range 18000 / len(objects) {
			checkAll(b, objects)
		}
	}
}

func BenchmarkLoadFiveKinds(b *testing.B) {
	objects := smallApp(b)
	for b.Loop() {
		kubernetes, flux = library{}, library{}
		checkAll(b, objects)
	}
}
