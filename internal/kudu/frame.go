package kudu

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"kuduoperator.io/kudu-operator/internal/kudu/wire"
)

const (
	maxResponseBytes = 64 << 20
	// A tight limit at the start exposes a peer that is not Kudu at once.
	maxNegotiationBytes = 64 << 10
	lengthBytes         = 4
)

// writeFrame sends the total length, then the header and the body, each after its own length.
func writeFrame(w io.Writer, header, body proto.Message) error {
	frame := make([]byte, lengthBytes)
	for _, part := range []proto.Message{header, body} {
		encoded, err := proto.Marshal(part)
		if err != nil {
			return err
		}
		frame = protowire.AppendBytes(frame, encoded)
	}
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-lengthBytes))
	_, err := w.Write(frame)
	return err
}

// readFrame decodes one frame's header and returns its body. It reads no byte
// past the frame, since TLS may take the stream over after it.
func readFrame(r io.Reader, limit uint32, header proto.Message) ([]byte, error) {
	var length uint32
	if err := binary.Read(r, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	if length > limit {
		return nil, fmt.Errorf("not Kudu's protocol: a frame of %d bytes is over the limit of %d", length, limit)
	}
	// Memory follows the bytes that arrive, and not the length that the peer claims.
	frame, err := io.ReadAll(io.LimitReader(r, int64(length)))
	if err != nil {
		return nil, err
	} else if len(frame) < int(length) {
		return nil, io.ErrUnexpectedEOF
	}
	var parts [2][]byte
	for i := range parts {
		part, size := protowire.ConsumeBytes(frame)
		if size < 0 {
			return nil, fmt.Errorf("not Kudu's protocol: %w", protowire.ParseError(size))
		}
		parts[i], frame = part, frame[size:]
	}
	return parts[1], unmarshal(parts[0], header)
}

// reply is a response that has not been decoded yet.
type reply struct {
	header *wire.ResponseHeader
	body   []byte
}

func readReply(r io.Reader, limit uint32) (reply, error) {
	header := &wire.ResponseHeader{}
	body, err := readFrame(r, limit, header)
	return reply{header, body}, err
}

// decode fills response, or returns the error that the server sent in its place or inside it.
func (r reply) decode(response proto.Message) error {
	if r.header.GetIsError() {
		failure := &wire.CallFailure{}
		if err := unmarshal(r.body, failure); err != nil {
			return err
		}
		return &refusal{message: failure.GetMessage()}
	}
	if err := unmarshal(r.body, response); err != nil {
		return err
	}
	if outcome, ok := response.(interface{ GetError() *wire.Error }); ok && outcome.GetError() != nil {
		return &refusal{outcome.GetError().GetCode(), outcome.GetError().GetStatus().GetMessage()}
	}
	return nil
}

// refusal is an error that a server answered with.
type refusal struct {
	code    int32
	message []byte
}

// Refused says that err is a server's answer, rather than a failure to get one.
func Refused(err error) bool {
	_, refused := errors.AsType[*refusal](err)
	return refused
}

// Kudu's messages can end in a whole Raft config, too long for a status.
func (r *refusal) Error() string { return fmt.Sprintf("%.300s", r.message) }
