package tls13

import (
	"bytes"
	"crypto/ecdh"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"io"
	"net"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// tape plays what it holds, and records what it is told.
type tape struct {
	net.Conn
	plays, recorded bytes.Buffer
}

func playing(sent []byte) *tape { return &tape{plays: *bytes.NewBuffer(sent)} }

func (t *tape) Read(p []byte) (int, error)  { return t.plays.Read(p) }
func (t *tape) Write(p []byte) (int, error) { return t.recorded.Write(p) }

func FuzzNoRecordingFinishesAHandshake(f *testing.F) {
	key, err := ecdh.P256().GenerateKey(rand.Reader)
	require.NoError(f, err)
	hello := slices.Concat([]byte{serverHello}, counted(3, version12, make([]byte, randomBytes), counted(1), aes128GCM, []byte{0}, counted(2,
		[]byte{0, extensionVersions}, counted(2, version13), []byte{0, extensionKeyShare}, counted(2, p256, counted(2, key.PublicKey().Bytes())))))
	sound := slices.Concat(recordHeader(recordHandshake, len(hello)), hello, recordHeader(recordChangeCipher, 1), []byte{1}, recordHeader(recordData, 20), make([]byte, 20))
	_, err = Client(playing(sound))
	require.EqualError(f, err, "a TLS record was altered", "the seed must get past the exchange of keys")
	f.Add(sound)
	f.Fuzz(func(t *testing.T, sent []byte) {
		_, err := Client(playing(sent))
		require.Error(t, err)
	})
}

func FuzzRecordsYieldOnlyWhatWasWrittenInItsOrder(f *testing.F) {
	const text = "one two three"
	secret, line := make([]byte, 32), &tape{}
	writer := &Conn{Conn: line, out: newTrafficKey(secret)}
	for word := range bytes.SplitAfterSeq([]byte(text), []byte(" ")) {
		_, err := writer.Write(word)
		require.NoError(f, err)
	}
	whole := line.recorded.Bytes()
	f.Add(whole)
	f.Add(slices.Concat(whole, whole))
	f.Add(slices.Concat(recordHeader(recordData, 5), []byte("plain"), whole))
	f.Fuzz(func(t *testing.T, sent []byte) {
		read, _ := io.ReadAll(&Conn{Conn: playing(sent), in: newTrafficKey(secret)})
		require.True(t, bytes.HasPrefix([]byte(text), read), "%q", read)
		if bytes.HasPrefix(sent, whole) {
			require.Equal(t, text, string(read))
		}
	})
}

func FuzzCertificatesKeyIsTheOneThatGoFinds(f *testing.F) {
	key, err := rsa.GenerateKey(rand.Reader, minKeyBits)
	require.NoError(f, err)
	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)
	require.NoError(f, err)
	f.Add(slices.Concat(counted(1), counted(3, counted(3, der), counted(2))))
	f.Fuzz(func(t *testing.T, message []byte) {
		leaf, found, err := parseCertificates(message)
		if err != nil {
			return
		}
		require.GreaterOrEqual(t, found.N.BitLen(), minKeyBits)
		require.True(t, bytes.Contains(leaf, found.N.Bytes()), "the channel binding would not cover the key")
		if parsed, err := x509.ParseCertificate(leaf); err == nil {
			require.True(t, found.Equal(parsed.PublicKey))
		}
	})
}
