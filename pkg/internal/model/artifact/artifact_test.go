package artifact

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/keelson-fn/keelson/internal/testbed/schematest"
	"github.com/keelson-fn/keelson/pkg/api"
)

func TestEveryParsedTypeIsInTheTable(t *testing.T) {
	parsed := append(schematest.ParsedTypes(t, "Artifact"), api.ConfigArtifact)
	if got := slices.Sorted(maps.Keys(types)); !slices.Equal(got, slices.Sorted(slices.Values(parsed))) {
		t.Errorf("the table has %q, and a config may have %q", got, parsed)
	}
}

func TestAnUnknownTypeHasNoVersion(t *testing.T) {
	a := &api.Artifact{Type: "deb"}
	if _, err := TypeOf(a).Find(t.Context(), nil, Query{Artifact: a}); !errors.As(err, new(*NoVersionError)) {
		t.Errorf("got %v, want no version", err)
	}
}
