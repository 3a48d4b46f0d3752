package testbed

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// Sign stores signatures of a digest under cosign's .sig tag, in place of any
// that are there. Each signer's Ed25519 key has the SHA-256 of its name as seed.
func (r *Registry) Sign(repository, digest string, signers ...string) error {
	layer, payload, err := encodeWithDescriptor("application/vnd.dev.cosign.simplesigning.v1+json", map[string]any{
		"critical": map[string]any{"type": "cosign container image signature", "image": map[string]string{"docker-manifest-digest": digest}},
	})
	if err != nil {
		return err
	}
	if err := r.callStore(http.MethodPost, "/v2/"+repository+"/blobs/uploads/?digest="+layer.Digest.String(), layer.MediaType, payload); err != nil {
		return err
	}
	manifest := v1.Manifest{SchemaVersion: 2, MediaType: types.OCIManifestSchema1, Config: layer}
	for _, signer := range signers {
		seed := sha256.Sum256([]byte(signer))
		signature := ed25519.Sign(ed25519.NewKeyFromSeed(seed[:]), payload)
		layer.Annotations = map[string]string{"dev.cosignproject.cosign/signature": base64.StdEncoding.EncodeToString(signature)}
		manifest.Layers = append(manifest.Layers, layer)
	}
	_, err = r.pushManifest(repository, strings.Replace(digest, ":", "-", 1)+".sig", manifest.MediaType, manifest)
	return err
}
