package output

import (
	"testing"
	"testing/fstest"

	"github.com/keelson-fn/keelson/pkg/internal/base/files"
)

func TestReadKeepsOnlyThePresenceOfAHugeFile(t *testing.T) {
	previous, err := Read(fstest.MapFS{"clusters/dump.json": {Data: make([]byte, files.MaxFileMiB<<20+1)}})
	if content := previous["clusters/dump.json"]; err != nil || content == nil || len(content) > 0 {
		t.Errorf("got %d bytes (nil: %t), and %v", len(content), content == nil, err)
	}
}
