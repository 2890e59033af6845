package kudu

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"kuduoperator.io/kudu-operator/internal/kudu/wire"
)

func frames(f *testing.F, bodies ...proto.Message) []byte {
	var stream bytes.Buffer
	for _, body := range bodies {
		require.NoError(f, writeFrame(&stream, &wire.ResponseHeader{CallId: negotiationCallID}, body))
	}
	return stream.Bytes()
}

func FuzzFrameIsReadToItsEndAndSurvivesRewriting(f *testing.F) {
	f.Add(frames(f, &wire.CallFailure{Message: []byte("too busy")}, &wire.Empty{}))
	f.Add([]byte("\x00\x00\x00\x05\x02\x08\x07\x00sidecar"))
	f.Add([]byte("\x00\x01\x00\x01"))
	f.Fuzz(func(t *testing.T, sent []byte) {
		stream := bytes.NewReader(sent)
		first, err := readReply(stream, maxNegotiationBytes)
		read := len(sent) - stream.Len()
		require.LessOrEqual(t, read, lengthBytes+maxNegotiationBytes)
		if err != nil {
			return
		}
		require.Equal(t, lengthBytes+int(binary.BigEndian.Uint32(sent)), read)

		var again bytes.Buffer
		require.NoError(t, writeFrame(&again, first.header, rawMessage(first.body)))
		second, err := readReply(&again, maxResponseBytes)
		require.NoError(t, err)
		require.True(t, proto.Equal(first.header, second.header))
		require.Equal(t, first.body, second.body)
	})
}

// script is a peer that sends the same bytes whatever it is told.
type script struct {
	net.Conn
	says  io.Reader
	heard bytes.Buffer
}

func (s *script) Read(p []byte) (int, error)  { return s.says.Read(p) }
func (s *script) Write(p []byte) (int, error) { return s.heard.Write(p) }

// No script can finish a TLS handshake, since the client's key is new each time.
func FuzzNegotiationNeverSkipsAnOfferedTLS(f *testing.F) {
	offer, success := &wire.Negotiation{Step: wire.Negotiation_NEGOTIATE.Enum()}, &wire.Negotiation{Step: wire.Negotiation_SASL_SUCCESS.Enum()}
	withTLS := &wire.Negotiation{Step: offer.Step, Features: []wire.Negotiation_Feature{wire.Negotiation_TLS}, Mechanisms: plainMechanism}
	f.Add(frames(f, offer, success))
	f.Add(frames(f, withTLS, success))
	f.Add(frames(f, withTLS, &wire.Negotiation{Step: wire.Negotiation_TLS_HANDSHAKE.Enum(), TlsHandshake: []byte("\x16\x03\x03\x00\x04\x02\x00\x00\x00")}, success))
	f.Fuzz(func(t *testing.T, sent []byte) {
		peer := &script{says: bytes.NewReader(sent)}
		_, err := negotiate(peer, nil)
		if !bytes.Contains(peer.heard.Bytes(), []byte(plainLogin)) {
			require.Error(t, err)
			return
		}
		first, err := readReply(bytes.NewReader(sent), maxNegotiationBytes)
		require.NoError(t, err)
		offered := &wire.Negotiation{}
		require.NoError(t, first.decode(offered))
		require.NotContains(t, offered.GetFeatures(), wire.Negotiation_TLS)
	})
}

// decodedParts counts in a message what countParts foretells from its bytes.
func decodedParts(message protoreflect.Message) (parts int) {
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.IsList():
			parts += value.List().Len()
			for i := 0; field.Message() != nil && i < value.List().Len(); i++ {
				parts += decodedParts(value.List().Get(i).Message())
			}
		case field.Message() != nil:
			parts += 1 + decodedParts(value.Message())
		}
		return true
	})
	return parts
}

func addAnswers(f *testing.F) {
	address := []*wire.HostPort{{Host: "tserver", Port: 7050}}
	for _, answer := range []proto.Message{
		&wire.ListTablesResponse{Tables: []*wire.ListTablesResponse_Table{{Id: "a"}}},
		&wire.ListTabletServersResponse{Servers: []*wire.ListTabletServersResponse_Server{{Registration: &wire.Registration{RpcAddresses: address, SoftwareVersion: "kudu 1.18.1"}}}},
		&wire.GetTableLocationsResponse{
			Servers: []*wire.GetTableLocationsResponse_Server{{Uuid: "u", RpcAddresses: address}},
			Tablets: []*wire.GetTableLocationsResponse_Tablet{
				{Id: "a", Replicas: []*wire.GetTableLocationsResponse_Replica{{}}},
				{Id: "b", Partition: &wire.GetTableLocationsResponse_Partition{HashBuckets: []int32{1}, Start: []byte("\x00\x00\x00\x01key")}},
			},
		},
	} {
		encoded, err := proto.Marshal(answer)
		require.NoError(f, err)
		f.Add(encoded)
	}
}

func FuzzAnswerNeverHasMorePartsThanWereCounted(f *testing.F) {
	addAnswers(f)
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, answer := range []proto.Message{&wire.GetTableLocationsResponse{}, &wire.GetConsensusStateResponse{}, &wire.GetFlagsResponse{}, &wire.Negotiation{}} {
			// What was decoded before an error takes memory too.
			_ = unmarshal(body, answer)
			require.LessOrEqual(t, decodedParts(answer.ProtoReflect()), countParts(body, answer.ProtoReflect().Descriptor()))
		}
	})
}

func FuzzEveryCallEndsAndListsNoTabletTwice(f *testing.F) {
	addAnswers(f)
	f.Fuzz(func(t *testing.T, body []byte) {
		synctest.Test(t, func(t *testing.T) {
			ctx, client, server := context.Background(), clientOf(t, answering(body)), Server{"u", "server:7050"}
			tablets, err := client.Tablets(ctx, server.Address, "table", 1)
			seen := map[string]bool{}
			for _, tablet := range tablets {
				require.False(t, seen[tablet.ID])
				seen[tablet.ID] = true
			}
			for _, err := range []error{
				err, client.CheckIdentity(ctx, server),
				errorOf(client.Master(ctx, server.Address)), errorOf(client.TServers(ctx, server.Address)), errorOf(client.Tables(ctx, server.Address)),
				errorOf(client.Replicas(ctx, server.Address)), errorOf(client.MasterConfig(ctx, server)), errorOf(client.LogPosition(ctx, server, "a")),
			} {
				if err != nil {
					require.NotContains(t, err.Error(), "a bug in the operator")
				}
			}
		})
	})
}

func errorOf[T any](_ T, err error) error { return err }
