package pluginit

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"net"
	"slices"
	"time"
)

const keyBits = 2048 // as in kube-aws, whose plugins may expect RSA

// initMark distinguishes the certificates that init has made, which --renew replaces, from
// certificates that a user has supplied. It is Netscape's comment extension, which verifiers ignore.
var initMark = pkix.Extension{
	Id:    asn1.ObjectIdentifier{2, 16, 840, 1, 113730, 1, 13},
	Value: append([]byte{asn1.TagIA5String, byte(len(initComment))}, initComment...),
}

const initComment = "Made by keelson plugin init"

func madeByInit(c *x509.Certificate) bool {
	return slices.ContainsFunc(c.Extensions, func(e pkix.Extension) bool {
		return e.Id.Equal(initMark.Id) && slices.Equal(e.Value, initMark.Value)
	})
}

// keypair is a certificate. It has its private key only if the user supplied the key or this run made it.
type keypair struct {
	certificate *x509.Certificate
	key         crypto.PrivateKey
	keyPEM      string
	fresh       bool // whether this run made the keypair
}

func (d *declaration) template(now time.Time) *x509.Certificate {
	c := &x509.Certificate{
		Subject: pkix.Name{CommonName: d.commonName()}, DNSNames: d.DNSNames,
		NotBefore: now, NotAfter: now.Add(d.lifetime),
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageKeyEncipherment,
		BasicConstraintsValid: true,
		ExtraExtensions:       []pkix.Extension{initMark},
	}
	if d.Organization != "" {
		c.Subject.Organization = []string{d.Organization}
	}
	for _, address := range d.IPAddresses {
		c.IPAddresses = append(c.IPAddresses, net.ParseIP(address))
	}
	for _, usage := range d.Usages {
		switch usage {
		case "ca":
			c.IsCA = true
			c.KeyUsage |= x509.KeyUsageCertSign
		case "client":
			c.ExtKeyUsage = append(c.ExtKeyUsage, x509.ExtKeyUsageClientAuth)
		case "server":
			c.ExtKeyUsage = append(c.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
		}
	}
	return c
}

// issue makes a keypair, which signs itself if signer is nil.
func (d *declaration) issue(signer *keypair, now time.Time) (*keypair, error) {
	key, err := rsa.GenerateKey(rand.Reader, keyBits)
	if err != nil {
		return nil, err
	}
	template := d.template(now)
	if signer == nil {
		signer = &keypair{certificate: template, key: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, signer.certificate, key.Public(), signer.key)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	keyPEM := encodePEM("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key))
	return &keypair{certificate: certificate, key: key, keyPEM: string(keyPEM), fresh: true}, err
}

// differingField names the first field of the declaration that a certificate does not match, or returns "".
func (d *declaration) differingField(c *x509.Certificate, signer *keypair) string {
	want := d.template(c.NotBefore)
	issuer := c
	if signer != nil {
		issuer = signer.certificate
	}
	switch {
	case want.Subject.String() != c.Subject.String():
		return "commonName or organization"
	case !slices.Equal(want.DNSNames, c.DNSNames):
		return "dnsNames"
	case !slices.EqualFunc(want.IPAddresses, c.IPAddresses, net.IP.Equal):
		return "ipAddresses"
	case want.IsCA != c.IsCA || !slices.Equal(want.ExtKeyUsage, c.ExtKeyUsage):
		return "usages"
	case want.NotAfter.Sub(c.NotAfter).Abs() > time.Second:
		return "duration"
	case issuer.CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature) != nil:
		return "signer"
	}
	return ""
}

func encodePEM(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}

// parseCertificate returns the first certificate of a PEM file.
func parseCertificate(data []byte) (*x509.Certificate, error) {
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			return x509.ParseCertificate(block.Bytes)
		}
	}
	return nil, errors.New("this is not a certificate in PEM")
}
