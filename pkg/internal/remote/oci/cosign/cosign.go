// Package cosign finds the signatures that cosign has stored beside an image,
// and checks them against a key. It contacts only the image's registry.
package cosign

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/keelson-fn/keelson/pkg/internal/base/signkey"
	"github.com/keelson-fn/keelson/pkg/internal/remote/oci"
)

const (
	// A larger layer is an attestation, such as a bill of materials, and is not fetched.
	maxLayerMiB = 1
	// maxSignatures bounds the manifests and layers that are fetched for one digest.
	maxSignatures = 500
)

var ownTag = regexp.MustCompile(`^sha256-[0-9a-f]{64}(\.(sig|att|sbom))?$`)

// IsCosignTag reports whether a tag is one under which cosign stores an image's signatures, attestations or SBOM.
func IsCosignTag(tag string) bool {
	return strings.HasPrefix(tag, "sha256-") && ownTag.MatchString(tag)
}

// Signed reports whether a key has signed a digest. After an error the answer is unknown, not "no".
func Signed(ctx context.Context, client *oci.Client, repository, digest string, key *signkey.Key) (bool, error) {
	s := &search{client: client, repository: repository, digest: digest, key: key}
	tag := strings.Replace(digest, ":", "-", 1)
	if found, err := s.inManifest(ctx, tag+".sig"); found || err != nil {
		return found, err
	}
	referrers, err := client.Referrers(ctx, repository, digest)
	if err != nil {
		return false, err
	}
	if found, err := s.inReferrers(ctx, referrers); found || err != nil {
		return found, err
	}
	// Try the fallback tag even if the registry has the referrers API: the tag may predate that API, or have been mirrored.
	if referrers, err = client.Manifest(ctx, repository, tag); err != nil {
		return false, err
	}
	return s.inReferrers(ctx, referrers)
}

// search looks for one key's signature of one digest. Where a signature is
// stored, and how it is labelled, proves nothing: only its signed content counts.
type search struct {
	client             *oci.Client
	repository, digest string
	key                *signkey.Key
	fetched            int // manifests and layers so far
}

func (s *search) inReferrers(ctx context.Context, index oci.Manifest) (bool, error) {
	for _, referrer := range index.Manifests {
		if !mayBeSignature(referrer) {
			continue
		}
		if err := s.countFetch(); err != nil {
			return false, err
		}
		if found, err := s.inManifest(ctx, referrer.Digest.String()); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func (s *search) inManifest(ctx context.Context, reference string) (bool, error) {
	manifest, err := s.client.Manifest(ctx, s.repository, reference)
	if err != nil || isAttestation(manifest.Annotations) {
		return false, err
	}
	// Cosign appends, so the key in use is most likely the last.
	for _, layer := range slices.Backward(manifest.Layers) {
		isBundle := strings.HasPrefix(string(layer.MediaType), bundleType)
		if !isBundle && layer.MediaType != simpleSigningType || layer.Size > maxLayerMiB<<20 {
			continue
		}
		if err := s.countFetch(); err != nil {
			return false, err
		}
		content, err := s.client.Blob(ctx, s.repository, layer)
		if err != nil {
			return false, err
		}
		if isBundle && bundleSigns(content, s.digest, s.key) {
			return true, nil
		}
		if !isBundle && payloadSigns(content, layer.Annotations[signatureAnnotation], s.digest, s.key) {
			return true, nil
		}
	}
	return false, nil
}

func (s *search) countFetch() error {
	s.fetched++
	if s.fetched > maxSignatures {
		return fmt.Errorf("%s@%s has more than %d manifests and layers of signatures; delete those that are not needed", s.repository, s.digest, maxSignatures)
	}
	return nil
}

// mayBeSignature is false for a referrer that is plainly something else, which saves fetching it.
// The generic OCI types pass, because some registries list the type of a referrer's config in place of its own.
func mayBeSignature(referrer v1.Descriptor) bool {
	kind := referrer.ArtifactType
	isCosign := strings.HasPrefix(kind, bundleType) || strings.HasPrefix(kind, "application/vnd.dev.cosign.")
	isGeneric := kind == "" || strings.HasPrefix(kind, "application/vnd.oci.")
	return (isCosign || isGeneric) && !isAttestation(referrer.Annotations)
}

func isAttestation(annotations map[string]string) bool {
	predicate := annotations[predicateAnnotation]
	return predicate != "" && predicate != signPredicate
}
