package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const (
	// sopsVersion is the first release that knows mac_only_encrypted.
	sopsVersion = "3.9.0"
	// sops uses a longer nonce than GCM's usual 12 bytes.
	nonceSize   = 32
	dataKeySize = 32

	// Kubernetes' limits on a Secret.
	maxKeyLength  = 253
	maxSecretSize = 1 << 20
)

// Encrypt seals values to age recipients. It returns the top-level data and
// sops fields of a Secret. Only data is covered by the MAC, so the two may be
// copied into a Secret with any name and labels, as long as the order of the
// keys stays and no other field at any depth is called data or stringData.
func Encrypt(values map[string][]byte, recipients []string, now time.Time) (data, sops *yaml.Node, err error) {
	if err := checkValues(values); err != nil {
		return nil, nil, err
	}
	keys, err := kustomizeOrder(values)
	if err != nil {
		return nil, nil, err
	}
	dataKey := randomBytes(dataKeySize)
	wrappedKeys, err := wrapKey(dataKey, recipients)
	if err != nil {
		return nil, nil, err
	}
	gcm, err := newGCM(dataKey)
	if err != nil {
		return nil, nil, err
	}

	// Under mac_only_encrypted, sops starts the MAC with this constant.
	macPrefix := sha256.Sum256([]byte("sops"))
	mac := sha512.New()
	mac.Write(macPrefix[:])
	data = node.Map()
	for _, key := range keys {
		encoded := base64.StdEncoding.EncodeToString(values[key])
		mac.Write([]byte(encoded))
		node.Set(data, node.String(encryptValue(gcm, encoded, "data:"+key+":")), key)
	}
	modified := now.UTC().Format(time.RFC3339)
	return data, node.Map(
		"age", wrappedKeys,
		"encrypted_regex", "^(data|stringData)$",
		"lastmodified", modified,
		"mac", encryptValue(gcm, fmt.Sprintf("%X", mac.Sum(nil)), modified),
		"mac_only_encrypted", true,
		"version", sopsVersion,
	), nil
}

var keySyntax = regexp.MustCompile(`^[-._a-zA-Z0-9]+$`)

func checkValues(values map[string][]byte) error {
	if len(values) == 0 {
		return errors.New("there is nothing to seal: give at least one key")
	}
	var faults []error
	size := 0
	for _, key := range slices.Sorted(maps.Keys(values)) {
		size += len(values[key])
		if !keySyntax.MatchString(key) || len(key) > maxKeyLength || key == "." || strings.HasPrefix(key, "..") {
			faults = append(faults, fmt.Errorf(`%q cannot be a key of a Secret: use up to %d letters, digits, "-", "_" and ".", `+
				`and do not start with ".."`, key, maxKeyLength))
		}
	}
	if size > maxSecretSize {
		faults = append(faults, fmt.Errorf("the values take %d bytes and a Secret holds %d: split them over several credentials", size, maxSecretSize))
	}
	return errors.Join(faults...)
}

// kustomizeOrder returns the keys as kustomize prints them, since the MAC
// depends on their order. That is not byte order (k2 comes before k10, and a_b
// before aB), so it asks the library that kustomize prints with.
//
// For a few sets, such as k2, k10 and k1a, that order is circular and kustomize
// prints them differently from run to run. Flux, which checks no MAC, does not mind.
func kustomizeOrder(values map[string][]byte) ([]string, error) {
	set := make(map[string]bool, len(values))
	for key := range values {
		set[key] = true
	}
	text, err := k8syaml.Marshal(set)
	if err != nil {
		return nil, fmt.Errorf("sorting the keys: %w", err)
	}
	sorted, err := node.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("sorting the keys: %w", err)
	}
	var keys []string
	for key := range node.Fields(sorted[0]) {
		keys = append(keys, key.Value)
	}
	return keys, nil
}

func randomBytes(size int) []byte {
	b := make([]byte, size)
	_, _ = rand.Read(b) // documented never to fail
	return b
}

func newGCM(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, fmt.Errorf("preparing the cipher: %w", err)
	}
	return cipher.NewGCMWithNonceSize(block, nonceSize)
}

// encryptValue returns text in sops's ENC[...] form. sops authenticates each value together
// with additionalData, which for a field is its path, so that values cannot be swapped.
func encryptValue(gcm cipher.AEAD, text, additionalData string) string {
	if text == "" {
		return "" // sops cannot parse an empty ciphertext, and leaves empty values as they are
	}
	nonce := randomBytes(nonceSize)
	sealed := gcm.Seal(nil, nonce, []byte(text), []byte(additionalData))
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("ENC[AES256_GCM,data:%s,iv:%s,tag:%s,type:str]", encode(sealed[:len(text)]), encode(nonce), encode(sealed[len(text):]))
}
