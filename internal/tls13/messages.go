package tls13

import (
	"bytes"
	"crypto/ecdh"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"slices"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/cryptobyte/asn1"
)

// The protocol's two-byte codes.
var (
	version12, version13 = []byte{3, 3}, []byte{3, 4}
	aes128GCM            = []byte{0x13, 1}
	p256                 = []byte{0, 23}
	rsaPSS, rsaPKCS1     = []byte{8, 4}, []byte{4, 1}
)

const (
	extensionGroups     = 10
	extensionSignatures = 13
	extensionVersions   = 43
	extensionKeyShare   = 51

	randomBytes = 32
	// Checking a signature by a huge key would cost seconds.
	minKeyBits, maxKeyBits = 2048, 8192
)

func newClientHello(key *ecdh.PublicKey) []byte {
	extension := func(kind byte, body []byte) []byte { return append([]byte{0, kind}, counted(2, body)...) }
	random := make([]byte, randomBytes)
	_, _ = rand.Read(random) // It never fails.
	noSession, noCompression := counted(1), counted(1, []byte{0})
	return slices.Concat(version12, random, noSession, counted(2, aes128GCM), noCompression, counted(2,
		extension(extensionVersions, counted(1, version13)),
		extension(extensionGroups, counted(2, p256)),
		// The second only says how the certificate itself may be signed.
		extension(extensionSignatures, counted(2, rsaPSS, rsaPKCS1)),
		extension(extensionKeyShare, counted(2, p256, counted(2, key.Bytes())))))
}

// after returns what follows prefix, or nothing if the prefix is not there.
func after(prefix []byte, s cryptobyte.String) cryptobyte.String {
	if rest, found := bytes.CutPrefix(s, prefix); found {
		return rest
	}
	return nil
}

func parseServerHello(hello cryptobyte.String) (*ecdh.PublicKey, error) {
	errNotOffered := errors.New("the server did not agree to TLS 1.3 with P-256 and AES-128-GCM")
	var extensions, share cryptobyte.String
	if hello = after(version12, hello); !hello.Skip(randomBytes) {
		return nil, errNotOffered
	}
	if hello = after(slices.Concat(counted(1), aes128GCM, []byte{0}), hello); !hello.ReadUint16LengthPrefixed(&extensions) {
		return nil, errNotOffered
	}
	byKind := map[uint16]cryptobyte.String{}
	for !extensions.Empty() {
		var kind uint16
		var body cryptobyte.String
		if !extensions.ReadUint16(&kind) || !extensions.ReadUint16LengthPrefixed(&body) {
			return nil, errNotOffered
		}
		byKind[kind] = body
	}
	keyShare := after(p256, byKind[extensionKeyShare])
	if !bytes.Equal(byKind[extensionVersions], version13) || !keyShare.ReadUint16LengthPrefixed(&share) {
		return nil, errNotOffered
	}
	return ecdh.P256().NewPublicKey(share)
}

// parseCertificates returns the first certificate and its key. It reads no further, and so no extension.
func parseCertificates(message cryptobyte.String) ([]byte, *rsa.PublicKey, error) {
	var list, leaf, signed, fields, keyInfo cryptobyte.String
	message = after(counted(1), message)
	ok := message.ReadUint24LengthPrefixed(&list) && list.ReadUint24LengthPrefixed(&leaf)
	whole := leaf
	ok = ok && leaf.ReadASN1(&signed, asn1.SEQUENCE) && signed.ReadASN1(&fields, asn1.SEQUENCE) &&
		fields.SkipOptionalASN1(asn1.Tag(0).Constructed().ContextSpecific()) && fields.SkipASN1(asn1.INTEGER)
	// The signature's algorithm, the issuer, the validity and the subject.
	for range 4 {
		ok = ok && fields.SkipASN1(asn1.SEQUENCE)
	}
	if !ok || !fields.ReadASN1Element(&keyInfo, asn1.SEQUENCE) {
		return nil, nil, errors.New("the server's certificate is malformed")
	}
	parsed, _ := x509.ParsePKIXPublicKey(keyInfo)
	key, isRSA := parsed.(*rsa.PublicKey)
	if !isRSA || key.N.BitLen() < minKeyBits || key.N.BitLen() > maxKeyBits {
		return nil, nil, errors.New("the server's certificate has no RSA key of 2048 to 8192 bits")
	}
	return whole, key, nil
}

// parseSignature returns nothing unless the signature is of the offered kind.
func parseSignature(message cryptobyte.String) (signature cryptobyte.String) {
	message = after(rsaPSS, message)
	message.ReadUint16LengthPrefixed(&signature)
	return signature
}
