// Package signkey reads public keys, and checks signatures as cosign makes them.
package signkey

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
)

const minRSABits = 2048

// Key is an ECDSA, RSA or Ed25519 public key.
type Key struct {
	// Fingerprint is "sha256:" and the hash of the key's DER form, so the layout of the PEM does not affect it.
	Fingerprint string
	// Verifies reports whether signature is this key's signature of message.
	Verifies func(message, signature []byte) bool
}

// Parse reads one public key in PEM form. Its errors never quote the text, which may be a secret.
func Parse(text string) (*Key, error) {
	block, _ := pem.Decode([]byte(strings.TrimSpace(text)))
	switch {
	case strings.Contains(text, "PRIVATE KEY"):
		return nil, errors.New("this is a private key; remove it, replace the pair if it was ever committed, and give the content of cosign.pub")
	case strings.Count(text, "-----BEGIN") > 1:
		return nil, errors.New("this holds several keys; give one, and add a signed constraint for each other key that must sign too")
	case block == nil:
		return nil, errors.New(`this is not PEM; write "publicKey: |" and, below it, the lines of cosign.pub (cosign public-key --key KEY prints them)`)
	case block.Type == "CERTIFICATE":
		return nil, errors.New("this is a certificate, and keyless signing is not supported; sign with a key pair, and give the content of cosign.pub")
	}
	public, err := x509.ParsePKIXPublicKey(block.Bytes)
	if block.Type == "RSA PUBLIC KEY" {
		public, err = x509.ParsePKCS1PublicKey(block.Bytes)
	}
	if err != nil {
		return nil, errors.New("this PEM holds no public key that can be read; copy cosign.pub again, whole")
	}
	verifies, err := verifier(public)
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalPKIXPublicKey(public)
	if err != nil {
		return nil, err
	}
	return &Key{fmt.Sprintf("sha256:%x", sha256.Sum256(der)), verifies}, nil
}

// verifier returns the function for Key.Verifies. A signature does not say which hash it used,
// and cosign's choice has changed between its releases, so the function tries each scheme that
// cosign has used for the type of key.
func verifier(public any) (func(message, signature []byte) bool, error) {
	switch key := public.(type) {
	case *ecdsa.PublicKey:
		return func(message, signature []byte) bool {
			return ecdsa.VerifyASN1(key, digest(crypto.SHA256, message), signature) ||
				key.Curve == elliptic.P384() && ecdsa.VerifyASN1(key, digest(crypto.SHA384, message), signature) ||
				key.Curve == elliptic.P521() && ecdsa.VerifyASN1(key, digest(crypto.SHA512, message), signature)
		}, nil
	case *rsa.PublicKey:
		if key.N.BitLen() < minRSABits {
			return nil, fmt.Errorf("an RSA key of %d bits is too weak; sign with one of %d or more", key.N.BitLen(), minRSABits)
		}
		return func(message, signature []byte) bool {
			return rsa.VerifyPKCS1v15(key, crypto.SHA256, digest(crypto.SHA256, message), signature) == nil
		}, nil
	case ed25519.PublicKey:
		return func(message, signature []byte) bool {
			prehashed := sha512.Sum512(message)
			return ed25519.Verify(key, message, signature) ||
				ed25519.VerifyWithOptions(key, prehashed[:], signature, &ed25519.Options{Hash: crypto.SHA512}) == nil
		}, nil
	}
	return nil, errors.New("cosign does not sign with this type of key; give an ECDSA, RSA or Ed25519 key")
}

func digest(hash crypto.Hash, message []byte) []byte {
	h := hash.New()
	h.Write(message)
	return h.Sum(nil)
}
