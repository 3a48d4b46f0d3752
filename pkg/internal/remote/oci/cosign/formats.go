package cosign

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/signkey"
)

const (
	simpleSigningType   = "application/vnd.dev.cosign.simplesigning.v1+json"
	signatureAnnotation = "dev.cosignproject.cosign/signature"

	bundleType          = "application/vnd.dev.sigstore.bundle" // a prefix, which a version follows
	predicateAnnotation = "dev.sigstore.bundle.predicateType"
	signPredicate       = "https://sigstore.dev/cosign/sign/v1"
)

// payloadSigns checks the older form: a payload that names the digest, with its signature beside it.
func payloadSigns(payload []byte, signature, digest string, key *signkey.Key) bool {
	raw, err := base64.StdEncoding.DecodeString(signature)
	if err != nil || !key.Verifies(payload, raw) {
		return false
	}
	var claim struct {
		Critical struct {
			Type  string
			Image struct {
				Digest string `json:"docker-manifest-digest"`
			}
		}
	}
	return json.Unmarshal(payload, &claim) == nil &&
		claim.Critical.Type == "cosign container image signature" && claim.Critical.Image.Digest == digest
}

// bundleSigns checks a Sigstore bundle: a DSSE envelope around an in-toto statement.
func bundleSigns(content []byte, digest string, key *signkey.Key) bool {
	var bundle struct {
		DSSEEnvelope struct {
			Payload     []byte
			PayloadType string
			Signatures  []struct{ Sig []byte }
		}
	}
	envelope := &bundle.DSSEEnvelope
	// A bundle has exactly one signature, by its specification.
	if json.Unmarshal(content, &bundle) != nil || envelope.PayloadType != "application/vnd.in-toto+json" || len(envelope.Signatures) != 1 {
		return false
	}
	message := fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(envelope.PayloadType), envelope.PayloadType, len(envelope.Payload), envelope.Payload)
	return key.Verifies(message, envelope.Signatures[0].Sig) && statementSigns(envelope.Payload, digest)
}

// statementSigns reports whether an in-toto statement is a signature of digest.
// An attestation does not count, since the same key may have signed the report of a failed scan.
func statementSigns(payload []byte, digest string) bool {
	var statement struct {
		PredicateType string
		Subject       []struct{ Digest map[string]string }
	}
	if json.Unmarshal(payload, &statement) != nil || statement.PredicateType != signPredicate {
		return false
	}
	algorithm, sum, _ := strings.Cut(digest, ":")
	for _, subject := range statement.Subject {
		if subject.Digest[algorithm] == sum {
			return true
		}
	}
	return false
}
