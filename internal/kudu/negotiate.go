package kudu

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"slices"

	"kuduoperator.io/kudu-operator/internal/kudu/wire"
)

const (
	// The protocol's name and version, and two unused bytes.
	greeting = "hrpc\x09\x00\x00"
	// Without Kerberos any password passes, and the servers' own user is their superuser.
	plainLogin = "\x00kudu\x00kudu"

	negotiationCallID = -33
	contextCallID     = -3
)

// negotiate sets a new connection up, and returns the stream on which calls travel.
func negotiate(stream net.Conn) (net.Conn, error) {
	if _, err := io.WriteString(stream, greeting); err != nil {
		return nil, err
	}
	plain := []*wire.Negotiation_Mechanism{{Name: "PLAIN"}}
	offer, err := exchange(stream, &wire.Negotiation{
		Step:            wire.Negotiation_NEGOTIATE.Enum(),
		Features:        []wire.Negotiation_Feature{wire.Negotiation_APPLICATION_FEATURE_FLAGS, wire.Negotiation_TLS},
		Mechanisms:      plain,
		Authentications: []*wire.Negotiation_Authentication{{Sasl: &wire.Empty{}}},
	}, wire.Negotiation_NEGOTIATE)
	if err != nil {
		return nil, err
	}
	if slices.Contains(offer.GetFeatures(), wire.Negotiation_TLS) {
		if stream, err = startTLS(stream); err != nil {
			return nil, fmt.Errorf("TLS handshake: %w", err)
		}
	}
	login := &wire.Negotiation{Step: wire.Negotiation_SASL_INITIATE.Enum(), Mechanisms: plain, Token: []byte(plainLogin)}
	if _, err := exchange(stream, login, wire.Negotiation_SASL_SUCCESS); err != nil {
		return nil, fmt.Errorf("log in: %w", err)
	}
	return stream, writeFrame(stream, &wire.RequestHeader{CallId: contextCallID}, &wire.Empty{})
}

func sendStep(stream io.Writer, step *wire.Negotiation) error {
	return writeFrame(stream, &wire.RequestHeader{CallId: negotiationCallID}, step)
}

func exchange(stream io.ReadWriter, step *wire.Negotiation, want wire.Negotiation_Step) (*wire.Negotiation, error) {
	if err := sendStep(stream, step); err != nil {
		return nil, err
	}
	reply, err := readReply(stream, maxNegotiationBytes)
	if err != nil {
		return nil, err
	}
	answer := &wire.Negotiation{}
	if err := reply.decode(answer); err != nil {
		return nil, err
	}
	if answer.Step == nil || answer.GetStep() != want {
		return nil, fmt.Errorf("not Kudu's protocol: the answer to %v is not %v", step.GetStep(), want)
	}
	return answer, nil
}

func startTLS(stream net.Conn) (net.Conn, error) {
	tunnel := &handshakeTunnel{Conn: stream}
	// Kudu's certificates come from its own CA, which can only be fetched over
	// this same connection. Like Kudu's clients, encrypt without verifying.
	secured := tls.Client(tunnel, &tls.Config{InsecureSkipVerify: true}) //nolint:gosec // See above.
	if err := secured.Handshake(); err != nil {
		return nil, err
	}
	tunnel.finished = true
	// In TLS 1.3 the client speaks last, and gets no answer.
	if tunnel.outgoing.Len() > 0 {
		return secured, sendStep(stream, tunnel.takeFlight())
	}
	return secured, nil
}

// handshakeTunnel carries TLS records inside negotiation messages until the
// handshake has finished, and bare from then on.
type handshakeTunnel struct {
	net.Conn
	outgoing, incoming bytes.Buffer
	finished           bool
}

func (t *handshakeTunnel) Write(p []byte) (int, error) {
	if t.finished {
		return t.Conn.Write(p)
	}
	return t.outgoing.Write(p)
}

func (t *handshakeTunnel) Read(p []byte) (int, error) {
	if t.incoming.Len() == 0 {
		if t.finished {
			return t.Conn.Read(p)
		}
		answer, err := exchange(t.Conn, t.takeFlight(), wire.Negotiation_TLS_HANDSHAKE)
		if err != nil {
			return 0, err
		}
		t.incoming.Write(answer.GetTlsHandshake())
	}
	return t.incoming.Read(p)
}

func (t *handshakeTunnel) takeFlight() *wire.Negotiation {
	return &wire.Negotiation{Step: wire.Negotiation_TLS_HANDSHAKE.Enum(), TlsHandshake: t.outgoing.Next(t.outgoing.Len())}
}
