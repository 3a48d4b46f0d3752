package api

import (
	"cmp"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

var imageRules = artifactRules{(*Artifact).checkImage, (*Platform).imageRepository, alwaysInRegistry}

func alwaysInRegistry(*Artifact) bool { return true }

func (a *Artifact) checkImage(f *Findings) {
	a.Reference = cmp.Or(a.Reference, a.Name)
	if a.Name != "" && !IsImageName(a.Name) {
		f.Errorf(a.Origin.At("name"), "this is not an image name; write [host[:port]/]path in lower case, with no scheme, login, tag or digest")
	}
	if a.Tag != "" && !names.IsImageTag(a.Tag) {
		f.Errorf(a.Origin.At("tag"), "%q is not an image tag; use letters, digits, '_', '.' and '-'", a.Tag)
	}
}

// imageRepository completes an image's name as Docker does.
func (p *Platform) imageRepository(a *Artifact) (string, error) {
	name := a.Name
	if !hasHost(name) {
		name = p.Registry + "/" + name
	}
	host, rest, _ := strings.Cut(name, "/")
	if (host == "docker.io" || host == "index.docker.io") && !strings.Contains(rest, "/") {
		name = host + "/library/" + rest
	}
	return name, nil
}

// hasHost follows Docker's rule for telling a host from the start of a path.
func hasHost(image string) bool {
	first, _, nested := strings.Cut(image, "/")
	return nested && (strings.ContainsAny(first, ".:") || first == "localhost")
}
