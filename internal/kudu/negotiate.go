package kudu

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"slices"

	"kuduoperator.io/kudu-operator/internal/kerberos"
	"kuduoperator.io/kudu-operator/internal/kudu/wire"
)

const (
	// The protocol's name and version, and two unused bytes.
	greeting = "hrpc\x09\x00\x00"

	negotiationCallID = -33
	contextCallID     = -3
)

// negotiate sets a new connection up, and returns the stream on which calls travel. A nil session means no Kerberos.
func negotiate(stream net.Conn, session *kerberos.Session) (net.Conn, error) {
	if _, err := io.WriteString(stream, greeting); err != nil {
		return nil, err
	}
	mechanism := plainMechanism
	if session != nil {
		mechanism = kerberosMechanism
	}
	offer, err := exchange(stream, &wire.Negotiation{
		Step:            wire.Negotiation_NEGOTIATE.Enum(),
		Features:        []wire.Negotiation_Feature{wire.Negotiation_APPLICATION_FEATURE_FLAGS, wire.Negotiation_TLS},
		Mechanisms:      mechanism,
		Authentications: []*wire.Negotiation_Authentication{{Sasl: &wire.Empty{}}},
	}, wire.Negotiation_NEGOTIATE)
	if err != nil {
		return nil, err
	}
	if offered := offer.GetMechanisms(); len(offered) == 1 && offered[0].GetName() != mechanism[0].GetName() {
		return nil, fmt.Errorf("the server wants a %.20s login, not %s", offered[0].GetName(), mechanism[0].GetName())
	}
	var login *wire.ConnectionContext
	if offersTLS := slices.Contains(offer.GetFeatures(), wire.Negotiation_TLS); session == nil {
		stream, login, err = openPlainly(stream, offersTLS)
	} else {
		stream, login, err = openWithKerberos(stream, offersTLS, session)
	}
	if err != nil {
		return nil, err
	}
	return stream, writeFrame(stream, &wire.RequestHeader{CallId: contextCallID}, login)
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

// startTLS runs a client's handshake inside negotiation messages.
func startTLS[C net.Conn](stream net.Conn, handshake func(net.Conn) (C, error)) (C, error) {
	tunnel := &handshakeTunnel{Conn: stream}
	secured, err := handshake(tunnel)
	tunnel.finished = true
	// In TLS 1.3 the client speaks last, and gets no answer.
	if err == nil && tunnel.outgoing.Len() > 0 {
		err = sendStep(stream, tunnel.takeFlight())
	}
	if err != nil {
		err = fmt.Errorf("TLS handshake: %w", err)
	}
	return secured, err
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
