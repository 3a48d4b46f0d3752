package oci

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// A registry that is not offered the index types answers with the amd64 image instead.
var manifestTypes = []string{
	string(types.OCIImageIndex), string(types.DockerManifestList),
	string(types.OCIManifestSchema1), string(types.DockerManifestSchema2),
}

// digest returns the digest of a tag. It prefers HEAD, which Docker Hub does not count as a pull.
func (s *session) digest(ctx context.Context, tag string) (string, error) {
	address, accept := s.root+"manifests/"+tag, strings.Join(manifestTypes, ",")
	reply, _, err := s.fetch(ctx, http.MethodHead, address, accept)
	if err == nil {
		mediaType, _, _ := mime.ParseMediaType(reply.Header.Get("Content-Type"))
		if digest, ok := statedDigest(reply); ok && slices.Contains(manifestTypes, mediaType) {
			return digest.String(), nil
		}
	} else if _, refused := errors.AsType[*transport.Error](err); !refused {
		return "", err
	}

	// Some registries refuse HEAD, even with 404, and only GET says why.
	reply, body, err := s.fetch(ctx, http.MethodGet, address, accept)
	if isMissingTag(err) {
		return "", fmt.Errorf("%w; check its spelling, or push it", ErrNoSuchTag)
	}
	if err != nil {
		return "", err
	}
	if manifest, err := v1.ParseManifest(bytes.NewReader(body)); err != nil || manifest.SchemaVersion != 2 {
		return "", errors.New("the reply is not an OCI or Docker schema 2 manifest; check the host, or push the image again with a current tool")
	}
	digest, _, err := v1.SHA256(bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	if stated, ok := statedDigest(reply); ok && stated.Algorithm == digest.Algorithm && stated != digest {
		return "", fmt.Errorf("the registry states %s, but sent a manifest whose digest is %s; check for a proxy that rewrites replies", stated, digest)
	}
	return digest.String(), nil
}

func statedDigest(reply *http.Response) (v1.Hash, bool) {
	digest, err := v1.NewHash(reply.Header.Get("Docker-Content-Digest"))
	return digest, err == nil
}

// isMissingTag reports whether err is a 404 for a tag or digest, rather than for the whole repository.
func isMissingTag(err error) bool {
	refusal, ok := errors.AsType[*transport.Error](err)
	return ok && refusal.StatusCode == http.StatusNotFound &&
		!slices.ContainsFunc(refusal.Errors, func(d transport.Diagnostic) bool { return d.Code == transport.NameUnknownErrorCode })
}
