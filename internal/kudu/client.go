// Package kudu is an admin client for Apache Kudu. It speaks Kudu's RPC
// protocol, and knows nothing of Kubernetes.
package kudu

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"kuduoperator.io/kudu-operator/internal/kudu/wire"
)

// callTimeout is all that a frozen or unreachable server costs a call, connecting included.
const callTimeout = 5 * time.Second

const (
	genericService   = "kudu.server.GenericService"
	masterService    = "kudu.master.MasterService"
	tserverService   = "kudu.tserver.TabletServerService"
	adminService     = "kudu.tserver.TabletServerAdminService"
	consensusService = "kudu.consensus.ConsensusService"
)

// Dialer opens a stream to a host and port. The stream need not honour
// deadlines, but closing it must end a read or write in progress.
type Dialer func(ctx context.Context, address string) (net.Conn, error)

// Client keeps one connection to each address that it is asked to call, and
// dials again once that has ended. It is safe for concurrent use.
type Client struct {
	dial  Dialer
	open  context.Context
	close context.CancelCauseFunc

	mu          sync.Mutex
	credentials Credentials
	connections map[string]*connection
}

// NewClient returns a client that reaches servers through dial.
func NewClient(dial Dialer) *Client {
	c := &Client{dial: dial, connections: map[string]*connection{}}
	c.open, c.close = context.WithCancelCause(context.Background())
	return c
}

// Close ends every connection. Calls in progress and later ones fail.
func (c *Client) Close() {
	c.close(errors.New("the client is closed"))
}

func (c *Client) call(ctx context.Context, address, service, name string, request, response proto.Message) error {
	method := &wire.RequestHeader_Method{Service: service, Name: name}
	reply, err := c.attempt(ctx, address, method, request)
	// A server may close an idle connection just as a call sets out. Every call
	// of this client is safe to repeat.
	if errors.Is(err, errBroken) {
		reply, err = c.attempt(ctx, address, method, request)
	}
	if err == nil {
		err = reply.decode(response)
	}
	if err != nil {
		return fmt.Errorf("%s on %s: %w", name, address, err)
	}
	return nil
}

func (c *Client) attempt(ctx context.Context, address string, method *wire.RequestHeader_Method, request proto.Message) (reply, error) {
	if err := cmp.Or(ctx.Err(), context.Cause(c.open)); err != nil {
		return reply{}, err
	}
	c.mu.Lock()
	conn := c.connections[address]
	if conn == nil || conn.alive.Err() != nil {
		conn = connect(c.open, c.dial, address, c.credentials)
		c.connections[address] = conn
	}
	c.mu.Unlock()
	return conn.call(ctx, method, request)
}

// firstAddress returns the address by which Kudu itself knows a server, or "" if there is none.
func firstAddress(addresses ...*wire.HostPort) string {
	if len(addresses) == 0 || addresses[0] == nil {
		return ""
	}
	return net.JoinHostPort(addresses[0].GetHost(), strconv.Itoa(int(addresses[0].GetPort())))
}

func hostPort(address string) (*wire.HostPort, error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("address %s: %w", address, err)
	}
	return &wire.HostPort{Host: host, Port: uint32(port)}, nil
}
