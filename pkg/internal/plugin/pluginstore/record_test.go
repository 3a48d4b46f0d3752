package pluginstore

import (
	"os"
	"testing"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

func TestFrozenRecordOpens(t *testing.T) {
	const name = "namespace-baseline"
	var findings api.Findings
	f := readFolder(os.DirFS("../../../../testdata/formats/2/source"), plugin.Folder(name), &findings)
	if got, want := f.describe(name), "built-in, extracted, packed"; got != want || len(findings) > 0 {
		t.Errorf("got %q and %v, want %q", got, findings, want)
	}
}
