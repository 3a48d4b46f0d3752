package testbed

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Registry is an OCI registry over plain HTTP. Push, PushIndex and Delete take a
// repository without the host, and are neither counted nor seen by middleware.
type Registry struct {
	*httpServer
	// Host is the registry's 127.0.0.1:port.
	Host string

	store http.Handler
}

// StartRegistry starts an empty registry. Close stops it.
func StartRegistry() (*Registry, error) { return StartRegistryWith(false) }

// StartRegistryWith is StartRegistry, with or without the referrers API.
func StartRegistryWith(referrers bool) (*Registry, error) {
	store := registry.New(registry.Logger(quietLog()), registry.WithReferrersSupport(referrers))
	server, err := startHTTP(store)
	if err != nil {
		return nil, err
	}
	return &Registry{httpServer: server, Host: server.addr, store: store}, nil
}

// Push stores a linux/amd64 image under tag and returns its digest, which depends on content alone.
func (r *Registry) Push(repository, tag, content string) (digest string, err error) {
	image, err := r.pushImage(repository, tag, content, "amd64")
	return image.Digest.String(), err
}

// PushIndex stores an index of an amd64 and an arm64 image under tag and returns
// the index's digest. Its amd64 image is the one that Push makes of content.
func (r *Registry) PushIndex(repository, tag, content string) (digest string, err error) {
	index := v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex}
	for _, architecture := range []string{"amd64", "arm64"} {
		image, err := r.pushImage(repository, "", content, architecture)
		if err != nil {
			return "", err
		}
		image.Platform = &v1.Platform{OS: "linux", Architecture: architecture}
		index.Manifests = append(index.Manifests, image)
	}
	pushed, err := r.pushManifest(repository, tag, index.MediaType, index)
	return pushed.Digest.String(), err
}

// Delete removes a tag.
func (r *Registry) Delete(repository, tag string) error {
	return r.callStore(http.MethodDelete, "/v2/"+repository+"/manifests/"+tag, "", nil)
}

func (r *Registry) pushImage(repository, tag, content, architecture string) (v1.Descriptor, error) {
	config, body, err := encodeWithDescriptor(types.OCIConfigJSON, v1.ConfigFile{
		OS:           "linux",
		Architecture: architecture,
		RootFS:       v1.RootFS{Type: "layers", DiffIDs: []v1.Hash{}},
		Config:       v1.Config{Labels: map[string]string{"content": content}},
	})
	if err != nil {
		return v1.Descriptor{}, err
	}
	if err := r.callStore(http.MethodPost, "/v2/"+repository+"/blobs/uploads/?digest="+config.Digest.String(), config.MediaType, body); err != nil {
		return v1.Descriptor{}, err
	}
	manifest := v1.Manifest{SchemaVersion: 2, MediaType: types.OCIManifestSchema1, Config: config, Layers: []v1.Descriptor{}}
	return r.pushManifest(repository, tag, manifest.MediaType, manifest)
}

// pushManifest stores a manifest under tag, or under its digest alone when tag is empty.
func (r *Registry) pushManifest(repository, tag string, mediaType types.MediaType, manifest any) (v1.Descriptor, error) {
	descriptor, body, err := encodeWithDescriptor(mediaType, manifest)
	if err != nil {
		return v1.Descriptor{}, err
	}
	if tag == "" {
		tag = descriptor.Digest.String()
	}
	return descriptor, r.callStore(http.MethodPut, "/v2/"+repository+"/manifests/"+tag, mediaType, body)
}

// encodeWithDescriptor returns the descriptor of a document, and its JSON.
func encodeWithDescriptor(mediaType types.MediaType, document any) (v1.Descriptor, []byte, error) {
	body, err := json.Marshal(document)
	if err != nil {
		return v1.Descriptor{}, nil, err
	}
	digest, size, err := v1.SHA256(bytes.NewReader(body))
	return v1.Descriptor{MediaType: mediaType, Digest: digest, Size: size}, body, err
}

// callStore sends a request straight to the registry's handler, so that it is not counted and passes no middleware.
func (r *Registry) callStore(method, path string, mediaType types.MediaType, body []byte) error {
	request, err := http.NewRequest(method, path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", string(mediaType))
	reply := httptest.NewRecorder()
	r.store.ServeHTTP(reply, request)
	if reply.Code >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: status %d: %s", method, path, reply.Code, reply.Body)
	}
	return nil
}
