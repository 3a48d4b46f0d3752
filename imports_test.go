package keelson_test

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/keelson-fn/keelson/"

// list runs go list, and returns its lines without the module's prefix.
func list(t *testing.T, args ...string) []string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list %q: %v", args, err)
	}
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(out), module, "")), "\n")
}

// layers has the folders below pkg/, from the top layer down, as docs/architecture.md maps them.
// A package may import those of its own folder and of later rows. The folders of one row are apart.
var layers = [][]string{
	{"cli"},
	{"internal/app"},
	{"internal/report"},
	{"render"},
	{"fn/*", "krm/host"},
	{"internal/engine"},
	{"internal/output"},
	{"internal/promotion"},
	{"internal/source"},
	{"internal/plugin", "internal/kptpkg"},
	{"internal/secret"},
	{"internal/remote"},
	{"internal/model"},
	{"krm"},
	{"api"},
	{"internal/base"},
}

// layerOf returns the row of a package, or -1, and the folder in that row that holds it.
func layerOf(pkg string) (row int, folder string) {
	for row, patterns := range layers {
		for _, pattern := range patterns {
			for folder := pkg; folder != "."; folder = path.Dir(folder) {
				if matches, _ := path.Match("pkg/"+pattern, folder); matches {
					return row, folder
				}
			}
		}
	}
	return -1, ""
}

func mayImport(from, to string) bool {
	fromRow, fromFolder := layerOf(from)
	toRow, toFolder := layerOf(to)
	return fromFolder == toFolder || fromRow < toRow
}

func TestImportsPointDownTheLayers(t *testing.T) {
	for _, line := range list(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./pkg/...") {
		paths := strings.Fields(line)
		if row, _ := layerOf(paths[0]); row < 0 {
			t.Errorf("%s is in no layer; move it into one", paths[0])
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "pkg/") && !mayImport(paths[0], imported) {
				t.Errorf("%s imports %s, which is not in a layer below it", paths[0], imported)
			}
		}
	}
}

func TestTheLayersForbidSomething(t *testing.T) {
	for from, to := range map[string]string{
		"pkg/internal/base/node":        "pkg/api",
		"pkg/internal/source":           "pkg/internal/output/layout",
		"pkg/internal/promotion/health": "pkg/internal/engine",
		"pkg/internal/app/lockstore":    "pkg/cli",
		"pkg/fn/emit":                   "pkg/fn/expand",
		"pkg/krm":                       "pkg/krm/host",
		"pkg/internal/plugin":           "pkg/internal/kptpkg/setters",
		"pkg/internal/engine":           "pkg/internal/unlisted",
	} {
		if mayImport(from, to) {
			t.Errorf("%s may import %s", from, to)
		}
	}
}

// The use cases are testable without cobra only as long as the flags stay in pkg/cli.
func TestOnlyTheCommandKnowsCobra(t *testing.T) {
	for _, line := range list(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./pkg/...") {
		if paths := strings.Fields(line); paths[0] != "pkg/cli" && slices.Contains(paths, "github.com/spf13/cobra") {
			t.Errorf("%s imports cobra", paths[0])
		}
	}
}

func TestOfflineFunctionsLinkNoClient(t *testing.T) {
	offline := slices.DeleteFunc(list(t, "./functions/..."), func(main string) bool { return main == "functions/resolve" || main == "functions/sync" })
	for _, function := range offline {
		for _, dependency := range list(t, "-deps", "./"+function) {
			for _, client := range []string{"go-git/", "go-containerregistry", "client-go", "filippo.io/age"} {
				if strings.Contains(dependency, client) {
					t.Errorf("%s links %s", function, dependency)
				}
			}
		}
	}
}

// The decision must be a pure function, so none of our packages under it may
// reach for files, the network, the clock or chance.
func TestPromotionDoesNoIO(t *testing.T) {
	forbidden := []string{"os", "io/fs", "io/ioutil", "net", "net/http", "os/exec", "syscall", "math/rand", "math/rand/v2", "crypto/rand"}
	for _, line := range list(t, "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./pkg/fn/promote") {
		paths := strings.Fields(line)
		if !strings.HasPrefix(paths[0], "pkg/") {
			continue
		}
		for _, imported := range paths[1:] {
			if slices.Contains(forbidden, imported) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
		for _, file := range strings.Fields(list(t, "-f", `{{join .GoFiles " "}}`, "./"+paths[0])[0]) {
			text, err := os.ReadFile(filepath.Join(paths[0], file))
			if err != nil || readsClock.Match(text) {
				t.Errorf("%s/%s reads the clock (%v)", paths[0], file, err)
			}
		}
	}
}

var readsClock = regexp.MustCompile(`\btime\.(Now|Since|Until)\b`)
