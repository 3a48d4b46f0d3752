package oci

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/keelson-fn/keelson/pkg/internal/base/concurrency"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
)

const (
	maxManifestMiB   = 4 // The distribution specification asks registries to accept this size.
	maxReferrerPages = 100
)

// Manifest is the part of an image's manifest, or of an index, that says what it holds.
type Manifest struct {
	Layers, Manifests []v1.Descriptor
	Annotations       map[string]string
}

// Manifest returns the manifest of a tag or digest, or an empty one if the
// registry says that there is none. The result is shared: do not change it.
func (c *Client) Manifest(ctx context.Context, repository, reference string) (Manifest, error) {
	return readOnce(ctx, c, &c.manifests, repository, "manifests/"+reference, func(s *session, address string) (Manifest, error) {
		_, body, err := s.fetch(ctx, http.MethodGet, address, strings.Join(manifestTypes, ","))
		if isMissingTag(err) {
			return Manifest{}, nil
		}
		if err != nil {
			return Manifest{}, err
		}
		return parseManifest(body)
	})
}

// Referrers lists the manifests whose subject is a digest. A registry without
// the referrers API gives an empty list; clients of such a registry keep the list under a tag.
func (c *Client) Referrers(ctx context.Context, repository, digest string) (Manifest, error) {
	return readOnce(ctx, c, &c.manifests, repository, "referrers/"+digest, func(s *session, address string) (all Manifest, err error) {
		for pages := 0; address != ""; pages++ {
			if pages == maxReferrerPages {
				return all, fmt.Errorf("the list does not end within %d pages; report it to whoever runs the registry", maxReferrerPages)
			}
			reply, body, err := s.fetch(ctx, http.MethodGet, address, string(types.OCIImageIndex))
			if pages == 0 && lacksEndpoint(err) {
				break
			}
			if err != nil {
				return all, err
			}
			page, err := parseManifest(body)
			if err != nil {
				return all, err
			}
			all.Manifests = append(all.Manifests, page.Manifests...)
			if address, err = nextPage(reply); err != nil {
				return all, err
			}
		}
		return all, nil
	})
}

// Blob returns a layer, which is held in memory: check its size first.
func (c *Client) Blob(ctx context.Context, repository string, layer v1.Descriptor) ([]byte, error) {
	return readOnce(ctx, c, &c.blobs, repository, "blobs/"+layer.Digest.String(), func(s *session, address string) ([]byte, error) {
		_, body, err := s.fetch(ctx, http.MethodGet, address, "*/*")
		if isMissingTag(err) {
			return nil, errors.New("the registry has lost this layer; delete the manifest that names it, and push that again")
		}
		if err != nil {
			return nil, err
		}
		if digest, size, _ := v1.SHA256(bytes.NewReader(body)); digest != layer.Digest || size != layer.Size {
			return nil, errors.New("the reply has another digest or size than its manifest says; check for a proxy that rewrites replies")
		}
		return body, nil
	})
}

// readOnce calls get with the URL of a path below a repository, and remembers the result in memo.
func readOnce[T any](
	ctx context.Context, c *Client, memo *concurrency.Memo[string, T], repository, path string, get func(*session, string) (T, error),
) (T, error) {
	var zero T
	repo, err := parseRepository(repository)
	if err != nil {
		return zero, err
	}
	content, err := memo.Do(ctx, repo.Name()+"/"+path, func() (T, error) {
		s, err := c.session(ctx, repo)
		if err != nil {
			return zero, err
		}
		return get(s, s.root+path)
	})
	if err != nil {
		return zero, fmt.Errorf("read %s/%s: %w", repository, path, explainRefusal(repo, err))
	}
	return content, nil
}

func parseManifest(body []byte) (Manifest, error) {
	if len(body) > maxManifestMiB<<20 {
		return Manifest{}, files.TooLarge(maxManifestMiB)
	}
	var parsed struct {
		SchemaVersion int
		Manifest
	}
	if err := json.Unmarshal(body, &parsed); err != nil || parsed.SchemaVersion != 2 {
		return Manifest{}, errors.New("the reply is not a manifest; check that no proxy answers in the registry's place")
	}
	return parsed.Manifest, nil
}

// lacksEndpoint reports whether an error means that the registry has no referrers API.
// The specification asks for 404, but older registries answer with other codes.
func lacksEndpoint(err error) bool {
	refusal, ok := errors.AsType[*transport.Error](err)
	return ok && slices.Contains([]int{
		http.StatusNotFound, http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusNotImplemented,
	}, refusal.StatusCode)
}
