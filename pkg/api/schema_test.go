package api_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/internal/testbed"
	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// throughJSON returns a value as the validator wants it.
func throughJSON(t *testing.T, value any) any {
	t.Helper()
	data, err := json.Marshal(value)
	if err == nil {
		value, err = jsonschema.UnmarshalJSON(bytes.NewReader(data))
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// compileSchemas also checks each one against the schema of draft 7.
func compileSchemas(t *testing.T) map[string]*jsonschema.Schema {
	compiled, compiler := map[string]*jsonschema.Schema{}, jsonschema.NewCompiler()
	for name, s := range api.Schemas() {
		err := compiler.AddResource(name+".json", throughJSON(t, s))
		if err == nil {
			compiled[name], err = compiler.Compile(name + ".json")
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return compiled
}

// asEditorReads follows YAML 1.2, in which a time is text.
func asEditorReads(n *yaml.Node) any {
	switch {
	case node.IsMap(n):
		fields := map[string]any{}
		for key, value := range node.Fields(n) {
			fields[key.Value] = asEditorReads(value)
		}
		return fields
	case node.IsSeq(n):
		items := []any{}
		for _, item := range n.Content {
			items = append(items, asEditorReads(item))
		}
		return items
	case n.ShortTag() == yaml.NodeTagString:
		return n.Value
	}
	return node.Value(n)
}

// judge returns the name of a document's schema, or "" for none, and whether Keelson accepts it.
func judge(root *yaml.Node) (name string, accepted bool) {
	var findings api.Findings
	anyFolder := func(string, api.Origin, *api.Findings) []api.Manifest {
		return []api.Manifest{{Node: node.Map("apiVersion", api.APIVersion, "kind", api.KindPlugin,
			"metadata", node.Map("name", "p"), "spec", node.Map("files", node.Map("plugin.yaml", "spec: {}")))}}
	}
	switch name = node.Text(root, "kind"); {
	case name == "" && (node.Get(root, "application") != nil || node.Get(root, "environments") != nil):
		name = "Keel"
		api.ParseConfig("f", root, anyFolder, &findings)
	case node.Text(root, "apiVersion") != api.APIVersion:
		return "", false
	case name == api.KindConfig:
		api.ParseConfig("f", root, anyFolder, &findings)
	case name == api.KindLock:
		api.ParseLock("f", root, &findings)
	case name == api.KindPlatform:
		api.ParsePlatform("f", root, &findings)
	case name == api.KindSealedCredential:
		api.ParseSealedCredential("f", root, &findings)
	case name == api.KindPlugin:
		api.ParsePlugin("f", root, &findings)
	case name == api.KindRender:
		api.ParseRender("f", root, &findings)
	default:
		return "", false
	}
	for _, f := range findings {
		// The stand-in folder has no images.
		if f.Severity == api.Error && !strings.Contains(f.Message, "is never used") {
			return name, false
		}
	}
	return name, true
}

// eachDocument visits the YAML below a folder, also that in stories and in Markdown.
func eachDocument(t *testing.T, folder string, visit func(file string, root *yaml.Node)) {
	err := filepath.WalkDir(folder, func(file string, entry fs.DirEntry, err error) error {
		extension := filepath.Ext(file)
		if err != nil || !entry.Type().IsRegular() || !slices.Contains([]string{".yaml", ".yml", ".txtar", ".md"}, extension) {
			return err
		}
		data, err := os.ReadFile(file)
		texts := [][]byte{data}
		switch extension {
		case ".txtar":
			for _, f := range txtar.Parse(data).Files {
				texts = append(texts, f.Data)
			}
		case ".md":
			texts = bytes.Split(bytes.ReplaceAll(data, []byte("```yaml"), []byte("```")), []byte("```"))
		}
		for _, text := range texts {
			roots, _ := node.Parse(text)
			for _, root := range roots {
				visit(file, root)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func validate(t *testing.T, s *jsonschema.Schema, root *yaml.Node) error {
	t.Helper()
	expanded, err := node.Expand(root)
	if err != nil {
		t.Fatal(err)
	}
	return s.Validate(throughJSON(t, asEditorReads(expanded)))
}

func TestSchemasAcceptWhatKeelsonAccepts(t *testing.T) {
	schemas, seen := compileSchemas(t), map[string]int{}
	folders := []string{"../../examples", "../../testdata", "../../docs"}
	corpus, err := testbed.FindCorpus()
	if err != nil {
		t.Fatal(err)
	}
	if corpus != "" {
		folders = append(folders, corpus)
	}
	for _, folder := range folders {
		eachDocument(t, folder, func(file string, root *yaml.Node) {
			if name, accepted := judge(root); accepted {
				for _, name := range []string{name, "any"} {
					seen[name]++
					if err := validate(t, schemas[name], root); err != nil {
						t.Errorf("%s: %v", file, err)
					}
				}
			}
		})
	}
	t.Log(seen)
	for _, name := range []string{"Keel", api.KindConfig, api.KindLock, api.KindPlatform, api.KindSealedCredential} {
		if seen[name] == 0 {
			t.Errorf("found no %s to check", name)
		}
	}
}

func TestSchemasAgreeWithKeelson(t *testing.T) {
	wrap := func(kind, spec string) string {
		return "{apiVersion: keelson.dev/v1, kind: " + kind + ", metadata: {name: a}, spec: " + spec + "}"
	}
	want := map[string]bool{
		wrap("Platform", "{accounts: {a: {openshift: yes, kubernetesVersion: 1.30}}}"): true,
		wrap("Platform", "{accounts: {a: {contxt: b}}}"):                               false,
		wrap("Platform", "{output: {locks: both}}"):                                    false,
		wrap("Platform", "{}, accounts: {a: {}}"):                                      false,
		wrap("Render", "{allowRemoval: [a]}"):                                          true,
		wrap("Render", "{allowRemoval: a}"):                                            false,
		wrap("Plugin", "{files: {plugin.yaml: 'spec: {}'}}"):                           true,
		wrap("Plugin", "{builtIn: true}"):                                              false,
		wrap("SealedCredential", "{}"):                                                 false,
		wrap("DeliveryConfig", "null"):                                                 false,
		wrap("DeliveryLock", "{format: 1, sets: [{web: latest}]}"):                     false,
	}
	environment := func(fields string) string {
		return "application: a, environments: [{name: e, locations: {account: c}, " + fields + "}]"
	}
	const both, tolerantOnly, neither = 2, 1, 0
	for fields, accepted := range map[string]int{
		"application: a, serviceAccount: s, x-image: &i w, shared: {a: &a 1}, artifacts: ~":      both,
		"application: a, artifacts: [{type: docker, name: w, tag: 1.10}]":                        both,
		environment("timeout: pt1h30m, retired: 'no', postDeploy: [a]"):                          both,
		environment("resources: [{kind: k8s/package@v1, spec: {path: p, variables: {a: [1]}}}]"): both,
		environment("constraints: [{type: freeze, until: 2027-01-01T00:00:00Z}]"):                both,
		environment("owner: team"): tolerantOnly,
		"application: a, artifacts: [{type: docker, name: w, tag: t, url: u}]": tolerantOnly,
		"environments: []":                                                                      neither,
		"application: a, environmnets: []":                                                      neither,
		"application: a, constraints: []":                                                       neither,
		"application: a, artifacts: [{type: deb, name: w}]":                                     neither,
		"application: a, artifacts: [{type: docker, tag: t}]":                                   neither,
		"application: a, artifacts: [{type: docker, name: w, tagVersionStrategy: semver}]":      neither,
		environment("constraint: []"):                                                           neither,
		environment("constraints: {type: manual-judgement}"):                                    neither,
		environment("constraints: [~]"):                                                         neither,
		environment("constraints: [{type: manual-judgment}]"):                                   neither,
		environment("constraints: [{type: manual-judgement, soak: 1h}]"):                        neither,
		environment("constraints: [{type: min-age}]"):                                           neither,
		environment("constraints: [{type: freeze, until: 2027-01-01}]"):                         neither,
		environment("timeout: 10"):                                                              neither,
		environment("timeout: 10 minutes"):                                                      neither,
		environment("retired: maybe"):                                                           neither,
		environment("resources: [{kind: k8s/helm@v1, spec: {}}]"):                               neither,
		environment("resources: [{kind: k8s/resource@v1, template: {}, spec: {template: {}}}]"): neither,
	} {
		wrapped := wrap("DeliveryConfig", "{"+fields+"}")
		want[wrapped] = accepted == both
		want["{"+fields+"}"] = accepted != neither
		want[strings.Replace(wrapped, "{name: a}", "{name: a, annotations: {keelson.dev/unknown-fields: warn}}", 1)] = accepted != neither
	}
	schemas := compileSchemas(t)
	for text, want := range want {
		roots, err := node.Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		name, accepted := judge(roots[0])
		own, ofAny := validate(t, schemas[name], roots[0]), validate(t, schemas["any"], roots[0])
		if accepted != want || (own == nil) != want || (ofAny == nil) != want {
			t.Errorf("%s\nwant accepted: %v; Keelson: %v; its schema: %v; any: %v", text, want, accepted, own, ofAny)
		}
	}
}
