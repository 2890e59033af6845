package kudu

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"

	"kuduoperator.io/kudu-operator/internal/kerberos"
	"kuduoperator.io/kudu-operator/internal/kudu/wire"
	"kuduoperator.io/kudu-operator/internal/tls13"
)

const (
	// Without Kerberos any password passes, and the servers' own user is their superuser.
	plainLogin = "\x00kudu\x00kudu"
	// SASL's choice of signed messages of up to 64 KiB. Only the login uses them, since TLS protects the calls.
	integrityLayer = "\x02\x01\x00\x00"
)

var (
	plainMechanism    = []*wire.Negotiation_Mechanism{{Name: "PLAIN"}}
	kerberosMechanism = []*wire.Negotiation_Mechanism{{Name: "GSSAPI"}}
)

// openPlainly encrypts without verifying, as Kudu's own clients do: without Kerberos, the servers' CA can only be
// fetched over this same connection.
func openPlainly(stream net.Conn, offersTLS bool) (_ net.Conn, _ *wire.ConnectionContext, err error) {
	if offersTLS {
		stream, err = startTLS(stream, func(tunnel net.Conn) (net.Conn, error) {
			secured := tls.Client(tunnel, &tls.Config{InsecureSkipVerify: true}) //nolint:gosec // See above.
			return secured, secured.Handshake()
		})
		if err != nil {
			return nil, nil, err
		}
	}
	login := &wire.Negotiation{Step: wire.Negotiation_SASL_INITIATE.Enum(), Mechanisms: plainMechanism, Token: []byte(plainLogin)}
	if _, err := exchange(stream, login, wire.Negotiation_SASL_SUCCESS); err != nil {
		return nil, nil, fmt.Errorf("log in: %w", err)
	}
	return stream, &wire.ConnectionContext{}, nil
}

func openWithKerberos(stream net.Conn, offersTLS bool, session *kerberos.Session) (net.Conn, *wire.ConnectionContext, error) {
	if !offersTLS {
		return nil, nil, errors.New("the server does not offer TLS")
	}
	secured, err := startTLS(stream, tls13.Client)
	if err != nil {
		return nil, nil, err
	}
	login, err := logInWithKerberos(secured, session, secured.Certificate)
	if err != nil {
		return nil, nil, fmt.Errorf("log in with Kerberos: %w", err)
	}
	return secured, login, nil
}

// logInWithKerberos also verifies the TLS peer: the server signs the digest of its certificate with the session's key.
// Someone in between would have had to show another certificate, and never gets the last signature, which opens the connection.
func logInWithKerberos(stream io.ReadWriter, session *kerberos.Session, certificate []byte) (*wire.ConnectionContext, error) {
	login := &wire.Negotiation{Step: wire.Negotiation_SASL_INITIATE.Enum(), Mechanisms: kerberosMechanism, Token: session.Token}
	challenge, err := exchange(stream, login, wire.Negotiation_SASL_CHALLENGE)
	if err != nil {
		return nil, err
	}
	if _, err := session.Verify(challenge.GetToken()); err != nil {
		return nil, err
	}
	choice, err := session.Sign([]byte(integrityLayer))
	if err != nil {
		return nil, err
	}
	success, err := exchange(stream, &wire.Negotiation{Step: wire.Negotiation_SASL_RESPONSE.Enum(), Token: choice}, wire.Negotiation_SASL_SUCCESS)
	if err != nil {
		return nil, err
	}

	signed := success.GetChannelBindings()
	binding, err := session.Verify(signed[min(lengthBytes, len(signed)):])
	if err != nil {
		return nil, fmt.Errorf("channel binding: %w", err)
	}
	if digest := sha256.Sum256(certificate); !bytes.Equal(binding, digest[:]) {
		return nil, errors.New("channel binding: the TLS certificate is not the server's, so something is intercepting the connection")
	}
	nonce, err := session.Sign(success.GetNonce())
	return &wire.ConnectionContext{EncodedNonce: append(binary.BigEndian.AppendUint32(nil, uint32(len(nonce))), nonce...)}, err
}
