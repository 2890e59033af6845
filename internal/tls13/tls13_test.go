package tls13_test

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/tls13"
)

func newKey(t *testing.T) *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	return key
}

// likeKudu serves a certificate with an extension whose number is too large for crypto/x509.
func likeKudu(t *testing.T) *tls.Config {
	key := newKey(t)
	template := &x509.Certificate{ExtraExtensions: []pkix.Extension{{Id: []int{2, 25, 1, 1, 1, 1, 1, 1}, Value: []byte{5, 0}}}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	der = bytes.Replace(der, []byte("\x69\x01\x01\x01\x01\x01\x01"), []byte("\x69\xff\xff\xff\xff\xff\x01"), 1)
	_, err = x509.ParseCertificate(der)
	require.ErrorContains(t, err, "malformed extension OID", "if Go parses this now, crypto/tls can replace this package")
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
}

// noisy counts the bytes that it reads, and flips a bit in the one at flipAt.
type noisy struct {
	net.Conn
	read, flipAt int
}

func (n *noisy) Read(p []byte) (int, error) {
	size, err := n.Conn.Read(p)
	if at := n.flipAt - n.read; at >= 0 && at < size {
		p[at] ^= 1
	}
	n.read += size
	return size, err
}

// echo sends text to Go's own TLS server, and returns what comes back.
func echo(config *tls.Config, line *noisy, text []byte) (conn *tls13.Conn, answer []byte, err error) {
	near, far := net.Pipe()
	defer func() { _ = near.Close() }()
	_ = near.SetDeadline(time.Now().Add(time.Minute))
	go func() {
		server, received := tls.Server(far, config), make([]byte, len(text))
		if _, err := io.ReadFull(server, received); err == nil {
			_, _ = server.Write(received)
		}
		_ = server.Close()
	}()
	line.Conn = near
	if conn, err = tls13.Client(line); err != nil {
		return nil, nil, err
	}
	go func() { _, _ = conn.Write(text) }()
	answer, err = io.ReadAll(conn)
	return conn, answer, err
}

func TestTalksToAServerWhoseCertificateGoCannotParse(t *testing.T) {
	config, text := likeKudu(t), bytes.Repeat([]byte("kudu\x00"), 20_000)
	conn, answer, err := echo(config, &noisy{flipAt: -1}, text)
	require.NoError(t, err)
	require.Equal(t, text, answer)
	require.Equal(t, config.Certificates[0].Certificate[0], conn.Certificate)
}

func TestServerMustHoldItsCertificatesKey(t *testing.T) {
	config := likeKudu(t)
	config.Certificates[0].PrivateKey = newKey(t)
	_, _, err := echo(config, &noisy{flipAt: -1}, []byte("hello"))
	require.ErrorContains(t, err, "does not hold its certificate's key")
}

func TestOlderTLSIsRefused(t *testing.T) {
	config := likeKudu(t)
	config.MaxVersion = tls.VersionTLS12
	_, _, err := echo(config, &noisy{flipAt: -1}, []byte("hello"))
	require.ErrorContains(t, err, "TLS alert 70")
}

func TestEveryAlteredByteIsNoticed(t *testing.T) {
	config, text := likeKudu(t), []byte("hello")
	clean := &noisy{flipAt: -1}
	_, _, err := echo(config, clean, text)
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		var unnoticed []int
		for at := range clean.read {
			if _, _, err := echo(config, &noisy{flipAt: at}, text); err == nil {
				unnoticed = append(unnoticed, at)
			}
		}
		// The versions in the headers of the two plain records, and the body of the second, carry no meaning.
		require.Equal(t, []int{1, 2, 129, 130, 133}, unnoticed)
	})
}
