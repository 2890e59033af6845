// Package tls13 is the client side of TLS 1.3 (RFC 8446) for a Kerberized Kudu, whose certificate has an
// extension that crypto/x509, and so crypto/tls, refuses to parse.
//
// It negotiates nothing: P-256, AES-128-GCM with SHA-256, and RSA-PSS, with no resumption and no client
// certificate. It does not say who the server is. The caller must bind Conn.Certificate to an identity.
package tls13

import (
	"bytes"
	"crypto"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"net"
	"slices"
)

const (
	clientHello         = 1
	serverHello         = 2
	encryptedExtensions = 8
	certificate         = 11
	certificateVerify   = 15
	finished            = 20

	maxMessageBytes = 1 << 16
)

type handshake struct {
	*Conn
	transcript hash.Hash
	// secret is the key schedule's current one.
	secret []byte
}

// Client makes the handshake over stream.
func Client(stream net.Conn) (*Conn, error) {
	h := &handshake{Conn: &Conn{Conn: stream}, transcript: sha256.New()}
	shared, err := h.exchangeKeys()
	if err != nil {
		return nil, err
	}
	zeros := make([]byte, sha256.Size)
	h.secret = must(hkdf.Extract(sha256.New, zeros, nil))
	h.mixIn(shared)
	clientSecret, serverSecret := h.derive("c hs traffic"), h.derive("s hs traffic")
	h.out = newTrafficKey(clientSecret)
	if err := h.readWith(serverSecret); err != nil {
		return nil, err
	}
	if err := h.checkServer(serverSecret); err != nil {
		return nil, err
	}

	h.mixIn(zeros)
	clientDataSecret := h.derive("c ap traffic")
	if err := h.readWith(h.derive("s ap traffic")); err != nil {
		return nil, err
	}
	if err := h.send(finished, h.finishedMAC(clientSecret)); err != nil {
		return nil, err
	}
	h.out = newTrafficKey(clientDataSecret)
	return h.Conn, nil
}

func (h *handshake) exchangeKeys() (shared []byte, err error) {
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	if err := h.send(clientHello, newClientHello(key.PublicKey())); err != nil {
		return nil, err
	}
	hello, err := h.receive(serverHello)
	if err != nil {
		return nil, err
	}
	serverKey, err := parseServerHello(hello)
	if err != nil {
		return nil, err
	}
	return key.ECDH(serverKey)
}

// checkServer proves that whoever shares this connection's keys also holds the certificate's.
func (h *handshake) checkServer(serverSecret []byte) error {
	if _, err := h.receive(encryptedExtensions); err != nil {
		return err
	}
	message, err := h.receive(certificate)
	if err != nil {
		return err
	}
	leaf, key, err := parseCertificates(message)
	if err != nil {
		return err
	}

	signed := sha256.Sum256(slices.Concat(bytes.Repeat([]byte(" "), 64), []byte("TLS 1.3, server CertificateVerify\x00"), h.transcript.Sum(nil)))
	if message, err = h.receive(certificateVerify); err != nil {
		return err
	}
	if rsa.VerifyPSS(key, crypto.SHA256, signed[:], parseSignature(message), &rsa.PSSOptions{SaltLength: rsa.PSSSaltLengthEqualsHash}) != nil {
		return errors.New("the server does not hold its certificate's key")
	}

	want := h.finishedMAC(serverSecret)
	if message, err = h.receive(finished); err != nil {
		return err
	}
	if !hmac.Equal(message, want) {
		return errors.New("the TLS handshake was altered")
	}
	h.Certificate = leaf
	return nil
}

func (h *handshake) mixIn(input []byte) {
	nothing := sha256.Sum256(nil)
	h.secret = must(hkdf.Extract(sha256.New, input, expand(h.secret, "derived", nothing[:], sha256.Size)))
}

func (h *handshake) derive(label string) []byte {
	return expand(h.secret, label, h.transcript.Sum(nil), sha256.Size)
}

func (h *handshake) finishedMAC(secret []byte) []byte {
	mac := hmac.New(sha256.New, expand(secret, "finished", nil, sha256.Size))
	mac.Write(h.transcript.Sum(nil))
	return mac.Sum(nil)
}

// readWith changes the key, and lets nothing that came under the old one pass as having come under the new.
func (h *handshake) readWith(secret []byte) error {
	if h.handshake.Len() > 0 {
		return errors.New("a TLS message spans a change of keys")
	}
	h.in = newTrafficKey(secret)
	return nil
}

func (h *handshake) send(kind byte, body []byte) error {
	message := append([]byte{kind}, counted(3, body)...)
	h.transcript.Write(message)
	return h.writeRecord(recordHandshake, message)
}

// receive returns the body of the next message, which must be of the wanted kind.
func (h *handshake) receive(want byte) ([]byte, error) {
	header, err := h.take(4)
	if err != nil {
		return nil, err
	}
	length := int(header[1])<<16 | int(header[2])<<8 | int(header[3])
	if header[0] != want || length > maxMessageBytes {
		return nil, fmt.Errorf("expected TLS message %d, but got message %d of %d bytes", want, header[0], length)
	}
	return h.take(length)
}

func (h *handshake) take(length int) ([]byte, error) {
	for h.handshake.Len() < length {
		kind, content, err := h.readRecord()
		if err != nil {
			return nil, err
		}
		// The other kind means nothing in this version, and is sent for the sake of old firewalls.
		if kind == recordHandshake {
			h.handshake.Write(content)
		} else if kind != recordChangeCipher {
			return nil, fmt.Errorf("a TLS record of type %d during the handshake", kind)
		}
	}
	part := bytes.Clone(h.handshake.Next(length))
	h.transcript.Write(part)
	return part, nil
}
