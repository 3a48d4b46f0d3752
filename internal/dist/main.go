// Command dist builds the archives of a release, and their checksums. It is
// `make dist`, and runs in the root of the checkout.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func main() {
	version := flag.String("version", "", "what `keelson version` prints")
	out := flag.String("out", "dist", "the folder for the archives")
	flag.Parse()
	if err := release(*version, *out, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// versionPattern is strict because a version becomes part of a file name and of a linker flag.
var versionPattern = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z.+_-]*$`)

// release writes an archive for each platform, and checksums.txt. It writes nothing
// until every platform is built.
func release(version, out string, platforms []string) error {
	if !versionPattern.MatchString(version) {
		return fmt.Errorf("%q is not a version: set one like VERSION=v1.2.3", version)
	}
	if len(platforms) == 0 {
		return errors.New("no platform: name one like DIST_PLATFORMS=linux/amd64")
	}
	files := map[string][]byte{}
	for _, platform := range platforms {
		name, archive, err := buildArchive(version, platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		files[name] = archive
	}
	var checksums []byte
	for _, name := range slices.Sorted(maps.Keys(files)) {
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(files[name]), name)
	}
	files["checksums.txt"] = checksums
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := os.WriteFile(filepath.Join(out, name), files[name], 0o644); err != nil {
			return err
		}
		fmt.Println(filepath.Join(out, name))
	}
	return nil
}

// buildArchive compiles the command for one platform, and packs it with the licence and the README.
func buildArchive(version, platform string) (name string, archive []byte, err error) {
	system, arch, _ := strings.Cut(platform, "/")
	if system == "" || arch == "" {
		return "", nil, errors.New("write a platform as OS/ARCH, like linux/amd64")
	}
	program, extension, encode := "keelson", ".tar.gz", tarGz
	if system == "windows" {
		program, extension, encode = "keelson.exe", ".zip", zipped
	}
	binary, err := compile(version, system, arch)
	if err != nil {
		return "", nil, err
	}
	members := []member{{program, 0o755, binary}}
	for _, file := range []string{"LICENSE", "README.md"} {
		text, err := os.ReadFile(file)
		if err != nil {
			return "", nil, err
		}
		members = append(members, member{file, 0o644, text})
	}
	archive, err = encode(members)
	return fmt.Sprintf("keelson_%s_%s_%s%s", version, system, arch, extension), archive, err
}

// compile returns the command's binary. It leaves out the checkout's path and git's
// state, so that the same source and Go release give the same bytes anywhere.
func compile(version, system, arch string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "keelson-dist-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary := filepath.Join(dir, "keelson")
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-o", binary,
		"-ldflags=-s -w -X github.com/keelson-fn/keelson/pkg/cli.version="+version, "./cmd/keelson")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch, "GOAMD64=v1", "GOARM64=v8.0")
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("go build: %w", err)
	}
	return os.ReadFile(binary)
}
