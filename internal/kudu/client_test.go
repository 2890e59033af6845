package kudu

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/kudu/wire"
)

// clientOf returns a client whose every connection is served by serve, in memory.
func clientOf(t *testing.T, serve func(net.Conn)) *Client {
	client := NewClient(func(context.Context, string) (net.Conn, error) {
		near, far := net.Pipe()
		go serve(far)
		return near, nil
	})
	t.Cleanup(client.Close)
	return client
}

func saying(text string) func(net.Conn) {
	return func(conn net.Conn) {
		go func() { _, _ = io.WriteString(conn, text) }()
		_, _ = io.Copy(io.Discard, conn)
	}
}

// afterLogin plays Kudu's part in setting a connection up, then hands it to serve.
func afterLogin(serve func(net.Conn)) func(net.Conn) {
	return func(conn net.Conn) {
		_, _ = io.CopyN(io.Discard, conn, int64(len(greeting)))
		for _, step := range []wire.Negotiation_Step{wire.Negotiation_NEGOTIATE, wire.Negotiation_SASL_SUCCESS} {
			_ = writeFrame(conn, &wire.ResponseHeader{CallId: nextCallID(conn)}, &wire.Negotiation{Step: &step})
		}
		nextCallID(conn)
		serve(conn)
	}
}

func nextCallID(conn net.Conn) int32 {
	header := &wire.RequestHeader{}
	_, _ = readFrame(conn, maxResponseBytes, header)
	return header.GetCallId()
}

func TestPeerThatIsNotKuduGetsAClearError(t *testing.T) {
	for name, peer := range map[string]struct {
		serve func(net.Conn)
		want  string
	}{
		"web server":             {saying("HTTP/1.1 400 Bad Request\r\n\r\n"), "not Kudu's protocol: a frame of 1213486160 bytes"},
		"garbage in a frame":     {saying("\x00\x00\x00\x03\xff\xff\xff"), "not Kudu's protocol"},
		"garbage in a header":    {saying("\x00\x00\x00\x03\x01\xff\x00"), "not Kudu's protocol"},
		"empty frame":            {saying("\x00\x00\x00\x00"), "not Kudu's protocol"},
		"empty answer":           {saying("\x00\x00\x00\x02\x00\x00"), "not Kudu's protocol"},
		"silence":                {saying(""), "no answer within 5s"},
		"half a frame":           {saying("\x00\x00\x00\x09\x00"), "no answer within 5s"},
		"never reads":            {func(net.Conn) {}, "no answer within 5s"},
		"silence after login":    {afterLogin(saying("")), "no answer within 5s"},
		"huge frame after login": {afterLogin(saying("\xff\xff\xff\xff")), "over the limit"},
		"answer to no call":      {afterLogin(saying("\x00\x00\x00\x04\x02\x08\x63\x00")), "call 99, which was not made"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				_, err := clientOf(t, peer.serve).Master(t.Context(), "master:7051")
				require.ErrorContains(t, err, "GetMasterRegistration on master:7051")
				require.ErrorContains(t, err, peer.want)
				assert.False(t, Refused(err))
			})
		})
	}
}

func TestCallIsRepeatedOnceIfTheServerHangsUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		connections := 0
		client := clientOf(t, afterLogin(func(conn net.Conn) {
			id := nextCallID(conn)
			if connections++; connections == 1 {
				_ = conn.Close()
				return
			}
			_ = writeFrame(conn, &wire.ResponseHeader{CallId: id}, &wire.GetMasterRegistrationResponse{ClusterId: "ours"})
		}))
		master, err := client.Master(t.Context(), "master:7051")
		require.NoError(t, err)
		assert.Equal(t, "ours", master.ClusterID)
	})
}

func TestCancelledCallReturnsTheContextsError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), callTimeout/2)
		defer cancel()
		_, err := clientOf(t, afterLogin(saying(""))).Master(ctx, "master:7051")
		require.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestFrameIsReadToItsEndAndNoFurther(t *testing.T) {
	var stream bytes.Buffer
	require.NoError(t, writeFrame(&stream, &wire.ResponseHeader{CallId: 7, IsError: true}, &wire.CallFailure{Message: []byte("too busy")}))
	frame := bytes.Clone(stream.Bytes())
	stream.WriteString("next")

	reply, err := readReply(&stream, maxResponseBytes)
	require.NoError(t, err)
	assert.Equal(t, "next", stream.String())
	err = reply.decode(&wire.Empty{})
	require.EqualError(t, err, "too busy")
	assert.True(t, Refused(err))

	for length := range frame {
		_, err := readReply(bytes.NewReader(frame[:length]), maxResponseBytes)
		assert.True(t, errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF), "cut to %d bytes: %v", length, err)
	}
}
