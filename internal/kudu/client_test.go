package kudu

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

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

// trickling sends a byte each second, for as long as anyone reads.
func trickling(conn net.Conn) {
	go func() { _, _ = io.Copy(io.Discard, conn) }()
	for _, err := io.WriteString(conn, "\x00\x00\xff\xff"); err == nil; _, err = conn.Write([]byte{0}) {
		time.Sleep(time.Second)
	}
}

// answering gives every call the same body.
func answering(body []byte) func(net.Conn) {
	return afterLogin(func(conn net.Conn) {
		for err := error(nil); err == nil; {
			err = writeFrame(conn, &wire.ResponseHeader{CallId: nextCallID(conn)}, rawMessage(body))
		}
	})
}

func rawMessage(encoded []byte) *wire.Empty {
	message := &wire.Empty{}
	message.ProtoReflect().SetUnknown(encoded)
	return message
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
		"trickle":                {trickling, "no answer within 5s"},
		"trickle after login":    {afterLogin(trickling), "no answer within 5s"},
		"garbage in an answer":   {answering([]byte("\x0a\x01\xff")), "not Kudu's protocol"},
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
				// Lets a peer that sleeps find the connection closed.
				time.Sleep(time.Second)
			})
		})
	}
}

// allocated returns the bytes that all goroutines allocate while work runs.
func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMemoryFollowsWhatAPeerSendsAndNotWhatItClaims(t *testing.T) {
	emptyTables := bytes.Repeat([]byte("\x12\x00"), maxParts+1)
	for want, serve := range map[string]func(net.Conn){
		"no answer within 5s":     afterLogin(saying("\x04\x00\x00\x00")),
		"more than 1000000 parts": answering(emptyTables),
	} {
		synctest.Test(t, func(t *testing.T) {
			used := allocated(func() {
				_, err := clientOf(t, serve).Tables(t.Context(), "master:7051")
				require.ErrorContains(t, err, want)
			})
			assert.Less(t, used, uint64(maxResponseBytes/2), want)
		})
	}
	tables := &wire.ListTablesResponse{}
	require.NoError(t, unmarshal(emptyTables[2:], tables))
	assert.Len(t, tables.GetTables(), maxParts)
}

func TestWebPortThatIsNotKudusGetsAnError(t *testing.T) {
	endless := func(conn net.Conn) {
		go func() { _, _ = io.Copy(io.Discard, conn) }()
		for _, err := io.WriteString(conn, "HTTP/1.0 200 OK\r\n\r\n[\""); err == nil; {
			_, err = conn.Write(bytes.Repeat([]byte("a"), 4096))
		}
	}
	for want, serve := range map[string]func(net.Conn){"malformed HTTP": saying("SSH-2.0\r\n"), "closed pipe": saying(""), "unexpected EOF": endless} {
		synctest.Test(t, func(t *testing.T) {
			_, err := clientOf(t, serve).FreeBytes(t.Context(), "tserver:8050")
			require.ErrorContains(t, err, want)
		})
	}
}

func TestPanicOfAConnectionFailsOnlyItsCalls(t *testing.T) {
	client := NewClient(func(context.Context, string) (net.Conn, error) { panic("on purpose") })
	defer client.Close()
	_, err := client.Master(t.Context(), "master:7051")
	require.ErrorContains(t, err, "a bug in the operator")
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
