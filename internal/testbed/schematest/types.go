// Package schematest lets a test ask the published schema what a config may hold.
package schematest

import (
	"encoding/json"
	"testing"

	"github.com/keelson-fn/keelson/pkg/api"
)

// ParsedTypes returns the values that a config may give as the type of a
// Constraint, an Artifact or a Job. It reads them from the published schema.
func ParsedTypes(t *testing.T, structName string) []string {
	t.Helper()
	var schema struct {
		Definitions map[string]struct {
			Properties struct{ Type struct{ Enum []string } }
		}
	}
	data, err := json.Marshal(api.Schemas()["Keel"])
	if err == nil {
		err = json.Unmarshal(data, &schema)
	}
	types := schema.Definitions["Keel."+structName].Properties.Type.Enum
	if err != nil || len(types) == 0 {
		t.Fatalf("the schema lists no types of %s: %v", structName, err)
	}
	return types
}
