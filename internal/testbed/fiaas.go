package testbed

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FIAASCase is one of FIAAS's own end-to-end cases.
type FIAASCase struct {
	ID, Name, Namespace, Image string
	DeploymentID               string `json:"deployment_id"`
	// Expected holds the YAML of each expected object. A key is KIND/NAME, or only KIND for the object called Name.
	Expected map[string]string
	// Overrides corrects Expected. It maps a kind to dotted paths, and each path to its right value.
	Overrides map[string]map[string]any `json:"expected_overrides"`
	// Absent has the kinds that must not be made.
	Absent []string
	// ServiceType is the type of Service that the case's Platform sets, or else ClusterIP.
	ServiceType string `json:"-"`
	// Dir is a folder with the case's Platform and Application.
	Dir string `json:"-"`
}

// FIAASCases reads the cases from the corpus, and skips the test as Corpus does.
func FIAASCases(t testing.TB) []FIAASCase {
	t.Helper()
	corpus := Corpus(t)
	read := func(file string) string {
		data, err := os.ReadFile(filepath.Join(corpus, "fiaas", file))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	var entries []struct {
		FIAASCase
		Config   string
		Platform map[string]any
		Labels   map[string]any `json:"additional_labels"`
	}
	if err := json.Unmarshal([]byte(read("cases.json")), &entries); err != nil || len(entries) == 0 {
		t.Fatalf("cases.json has no cases: %v", err)
	}
	var cases []FIAASCase
	for _, e := range entries {
		for key, file := range e.Expected {
			e.Expected[key] = read(file)
		}
		application := fmt.Sprintf(`apiVersion: fiaas.schibsted.io/v1
kind: Application
metadata: {name: %[1]q, namespace: %[2]q, labels: {fiaas/deployment_id: %[3]q}}
spec:
  application: %[1]q
  image: %[4]q
`, e.Name, e.Namespace, e.DeploymentID, e.Image)
		if e.Labels != nil {
			application += "  additional_labels: " + inlineJSON(e.Labels) + "\n"
		}
		// The config is pasted as text, so that its values keep their spelling.
		application += "  config:\n"
		for line := range strings.Lines(read(e.Config)) {
			if strings.TrimSpace(line) != "---" {
				application += "    " + line
			}
		}
		platform := "apiVersion: keelson.dev/v1\nkind: Platform\nmetadata: {name: corpus}\nspec:\n  application: " + inlineJSON(e.Platform) + "\n"
		serviceType, _ := e.Platform["service-type"].(string)
		e.ServiceType = cmp.Or(serviceType, "ClusterIP")
		e.Dir = t.TempDir()
		for file, text := range map[string]string{"application.yaml": application, "platform.yaml": platform} {
			if err := os.WriteFile(filepath.Join(e.Dir, file), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		cases = append(cases, e.FIAASCase)
	}
	return cases
}

func inlineJSON(decoded map[string]any) string {
	text, _ := json.Marshal(decoded) // The value was decoded from JSON, so it encodes.
	return string(text)
}
