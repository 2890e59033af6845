package kudu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"kuduoperator.io/kudu-operator/internal/kerberos"
	"kuduoperator.io/kudu-operator/internal/kudu/wire"
	"kuduoperator.io/kudu-operator/internal/panics"
)

// errBroken marks a connection that worked and then ended, as an idle one does.
var errBroken = errors.New("connection lost")

// connection carries concurrent calls to one server. Its first failure ends it
// and all of its calls. Only its own goroutines touch the stream, so no caller
// can get stuck in a read or a write.
type connection struct {
	alive  context.Context
	fail   context.CancelCauseFunc
	outbox chan *call

	mu      sync.Mutex
	waiting map[int32]*call
}

type call struct {
	header  *wire.RequestHeader
	request proto.Message
	answer  chan reply
	// watchdog ends the connection unless the server answers in time. It
	// outlives a caller that gives up, so a silent connection is never kept.
	watchdog *time.Timer
}

func connect(ctx context.Context, dial Dialer, address string, credentials Credentials) *connection {
	c := &connection{outbox: make(chan *call), waiting: map[int32]*call{}}
	c.alive, c.fail = context.WithCancelCause(ctx)
	go c.failAfter(func() error { return c.run(dial, address, credentials) })
	return c
}

func (c *connection) failAfter(work func() error) { c.fail(panics.Catch(work)) }

func (c *connection) run(dial Dialer, address string, credentials Credentials) error {
	watchdog := c.startWatchdog()
	var stream net.Conn
	err := credentials.withSession(address, func(session *kerberos.Session) error {
		raw, err := dial(c.alive, address)
		if err != nil {
			return err
		}
		context.AfterFunc(c.alive, func() { _ = raw.Close() })
		if stream, err = negotiate(raw, session); err != nil {
			return fmt.Errorf("set up the connection: %w", err)
		}
		return nil
	})
	if Refused(err) {
		// A refused login is no answer to a call, and callers must not read it as one.
		return errors.New(err.Error())
	} else if err != nil {
		return err
	}
	watchdog.Stop()
	go c.failAfter(func() error { return fmt.Errorf("%w: %w", errBroken, c.receive(stream)) })
	return fmt.Errorf("%w: %w", errBroken, c.send(stream))
}

func (c *connection) startWatchdog() *time.Timer {
	return time.AfterFunc(callTimeout, func() { c.fail(fmt.Errorf("no answer within %v", callTimeout)) })
}

func (c *connection) send(stream net.Conn) error {
	for id := int32(1); id < math.MaxInt32; id++ {
		select {
		case <-c.alive.Done():
			return c.alive.Err()
		case call := <-c.outbox:
			call.header.CallId = id
			c.mu.Lock()
			c.waiting[id] = call
			c.mu.Unlock()
			if err := writeFrame(stream, call.header, call.request); err != nil {
				return err
			}
		}
	}
	return errors.New("no call IDs are left")
}

func (c *connection) receive(stream net.Conn) error {
	for {
		reply, err := readReply(stream, maxResponseBytes)
		if err != nil {
			return err
		}
		id := reply.header.GetCallId()
		c.mu.Lock()
		call := c.waiting[id]
		delete(c.waiting, id)
		c.mu.Unlock()
		if call == nil {
			return cmp.Or(reply.decode(&wire.Empty{}), fmt.Errorf("an answer to call %d, which was not made", id))
		}
		call.watchdog.Stop()
		call.answer <- reply
	}
}

func (c *connection) call(ctx context.Context, method *wire.RequestHeader_Method, request proto.Message) (reply, error) {
	call := &call{
		header:   &wire.RequestHeader{Method: method, TimeoutMillis: uint32(callTimeout.Milliseconds())},
		request:  request,
		answer:   make(chan reply, 1),
		watchdog: c.startWatchdog(),
	}
	select {
	case c.outbox <- call:
	case <-c.alive.Done():
		return reply{}, context.Cause(c.alive)
	case <-ctx.Done():
		call.watchdog.Stop()
		return reply{}, ctx.Err()
	}
	select {
	case answer := <-call.answer:
		return answer, nil
	case <-c.alive.Done():
		return reply{}, context.Cause(c.alive)
	case <-ctx.Done():
		return reply{}, ctx.Err()
	}
}
