package fluxapi_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/internal/testbed"
	"github.com/keelson-fn/keelson/pkg/internal/base/fluxapi"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

func parse(t *testing.T, text string) []*yaml.Node {
	t.Helper()
	objects, err := node.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func read(t *testing.T, file string) []*yaml.Node {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, string(text))
}

func wantSame(t *testing.T, got, want *yaml.Node) {
	t.Helper()
	if node.Hash(got) != node.Hash(want) {
		both, _ := node.Encode(got, want)
		t.Errorf("got the first, want the second:\n%s", both)
	}
}

func TestUpgrade(t *testing.T) {
	today := read(t, "testdata/today.yaml")
	var dropped []string
	for i, object := range read(t, "testdata/old.yaml") {
		for _, problem := range fluxapi.Upgrade(object) {
			if problem.Fatal {
				t.Errorf("refused: %+v", problem)
			}
			dropped = append(dropped, node.Text(object, "kind")+"."+strings.Join(problem.Path, "."))
		}
		wantSame(t, object, today[i])
		if again := fluxapi.Upgrade(object); again != nil {
			t.Errorf("a second run found %+v", again)
		}
		wantSame(t, object, today[i])
	}
	want := []string{
		"GitRepository.spec.gitImplementation", "GitRepository.spec.accessFrom",
		"Bucket.spec.accessFrom", "Kustomization.spec.validation",
	}
	if !slices.Equal(dropped, want) {
		t.Errorf("dropped %v, want %v", dropped, want)
	}
}

func TestUpgradeLeavesAlone(t *testing.T) {
	for _, text := range []string{
		`{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization, spec: {validation: x}}`,
		`{apiVersion: kustomize.toolkit.fluxcd.io/v2beta1, kind: Kustomization, spec: {validation: x}}`,
		`{apiVersion: helm.fluxcd.io/v1, kind: HelmRelease, spec: {chart: {name: x}}}`,
		`{apiVersion: notification.toolkit.fluxcd.io/v1, kind: Alert}`,
		`{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository}`,
		`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, spec: {chart: x, postRenderers: [x, null]}}`,
		`{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, spec: [x]}`,
		`{}`,
	} {
		object := parse(t, text)[0]
		if problems := fluxapi.Upgrade(object); problems != nil {
			t.Errorf("%s: %+v", text, problems)
		}
		wantSame(t, object, parse(t, text)[0])
	}
}

func TestUpgradeRefuses(t *testing.T) {
	const (
		kustomization = "kustomize.toolkit.fluxcd.io/v1beta1, kind: Kustomization"
		release       = "helm.toolkit.fluxcd.io/v2beta2, kind: HelmRelease"
		automation    = "image.toolkit.fluxcd.io/v1alpha1, kind: ImageUpdateAutomation"
	)
	for _, test := range []struct{ kind, spec, path, want string }{
		{kustomization, `{serviceAccount: {name: a, namespace: other}}`, "serviceAccount.namespace", "own namespace (default)"},
		{kustomization, `{serviceAccount: {name: a}, serviceAccountName: b}`, "serviceAccount", "keep only"},
		{kustomization, `{serviceAccount: a}`, "serviceAccount", "write serviceAccountName"},
		{kustomization, `{patchesStrategicMerge: [{kind: A}, patch.yaml]}`, "patchesStrategicMerge.1", "must be an object"},
		{kustomization, `{patchesStrategicMerge: {kind: A}}`, "patchesStrategicMerge", "as a list"},
		{kustomization, `{patchesStrategicMerge: [{kind: A}], patches: x}`, "patches", "as a list"},
		{release, `{postRenderers: [{kustomize: {patchesJson6902: [{patch: [x]}]}}]}`, "postRenderers.0.kustomize.patchesJson6902.0", "needs a target"},
		{release, `{chart: {spec: {valuesFile: [a]}}}`, "chart.spec.valuesFile", "one path"},
		{release, `{chart: {spec: {valuesFile: a, valuesFiles: b}}}`, "chart.spec.valuesFiles", "as a list"},
		{"notification.toolkit.fluxcd.io/v1beta1, kind: Receiver", `{type: generic}`, "secretRef", "requires"},
		{automation, `{checkout: {branch: main}}`, "checkout", "git.checkout.ref.branch"},
		{automation, `{git: {commit: {messageTemplate: "{{range .Updated.Images}}{{end}}"}}}`, "git.commit.messageTemplate", ".Changed.Changes"},
	} {
		object := parse(t, "{apiVersion: "+test.kind+", spec: "+test.spec+"}")[0]
		problems := fluxapi.Upgrade(object)
		if len(problems) != 1 || !problems[0].Fatal || strings.Join(problems[0].Path, ".") != "spec."+test.path ||
			!strings.Contains(problems[0].Message, test.want) {
			t.Errorf("%s: got %+v, want %q at %s", test.spec, problems, test.want, test.path)
		}
		wantSame(t, node.Get(object, "spec"), parse(t, test.spec)[0])
	}
}

func TestUpgradedObjectsFitTheRealCRDs(t *testing.T) {
	manifests, err := exec.CommandContext(t.Context(), testbed.Tool(t, "flux"), "install", "--export",
		"--components-extra=image-reflector-controller,image-automation-controller").Output()
	if err != nil {
		t.Fatal(err)
	}
	schemas := map[string]*yaml.Node{}
	for _, crd := range parse(t, string(manifests)) {
		for _, version := range node.Items(node.Get(crd, "spec", "versions")) {
			if node.Text(version, "served") == "true" && node.Text(version, "deprecated") != "true" {
				id := node.Text(crd, "spec", "group") + "/" + node.Text(version, "name") + " " + node.Text(crd, "spec", "names", "kind")
				schemas[id] = node.Get(version, "schema", "openAPIV3Schema", "properties", "spec")
			}
		}
	}
	for _, object := range read(t, "testdata/old.yaml") {
		fluxapi.Upgrade(object)
		id := node.Text(object, "apiVersion") + " " + node.Text(object, "kind")
		if schemas[id] == nil {
			t.Fatalf("Flux does not serve %s", id)
		}
		checkSchema(t, id+" spec", node.Get(object, "spec"), schemas[id])
	}
}

// checkSchema finds unknown fields, missing fields and values of the wrong shape.
func checkSchema(t *testing.T, path string, value, schema *yaml.Node) {
	t.Helper()
	if node.Text(schema, "x-kubernetes-preserve-unknown-fields") == "true" {
		return
	}
	if want := node.Text(schema, "type"); want == "" || node.IsMap(value) != (want == "object") || node.IsSeq(value) != (want == "array") {
		t.Errorf("%s does not fit the CRD, which gives it the type %q", path, want)
		return
	}
	for _, required := range node.Items(node.Get(schema, "required")) {
		if node.Get(value, required.Value) == nil {
			t.Errorf("%s lacks %s", path, required.Value)
		}
	}
	for key, child := range node.Fields(value) {
		checkSchema(t, path+"."+key.Value, child, node.Get(schema, "properties", key.Value))
	}
	for _, item := range node.Items(value) {
		checkSchema(t, path+"[]", item, node.Get(schema, "items"))
	}
}

func TestValidInterval(t *testing.T) {
	for text, want := range map[string]bool{
		"1m": true, "1h30m": true, "1.5s": true, "500ms": true,
		"": false, "0": false, "60": false, "1d": false, "-1m": false, "5us": false, "1m\n": false, "9999999999h": false,
	} {
		if fluxapi.ValidInterval(text) != want {
			t.Errorf("ValidInterval(%q) should be %v", text, want)
		}
	}
}
