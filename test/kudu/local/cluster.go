package local

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/observe"
)

// patience bounds every wait. Only a fault reaches it, even on a busy machine.
const patience = 2 * time.Minute

var subnets atomic.Int32

// Cluster is a set of servers, each on a loopback address of its own.
type Cluster struct {
	// Home holds Apache's build, and Dir the servers' disks and logs.
	Home, Dir string
	// MasterFlags and TServerFlags take effect when a server starts.
	MasterFlags, TServerFlags []string
	Masters, TServers         []*Server
	// Env is added to the environment of servers and tools.
	Env []string

	subnet int32
}

// Home returns the Kudu build that KUDU_HOME names.
func Home() (string, error) {
	home := os.Getenv("KUDU_HOME")
	if _, err := os.Stat(filepath.Join(home, "bin", "kudu-master")); home == "" || err != nil {
		return "", errors.New("KUDU_HOME must name an unpacked org.apache.kudu:kudu-binary; make sets it")
	}
	return home, nil
}

// New describes a cluster and starts nothing.
func New(home, dir string, masters, tservers int) *Cluster {
	c := &Cluster{Home: home, Dir: dir, subnet: subnets.Add(1)}
	for i := range masters {
		c.Masters = append(c.Masters, c.newServer(masterRole, 1, i))
	}
	for range tservers {
		c.AddTServer()
	}
	return c
}

// AddTServer describes one more tserver, which the next Start starts.
func (c *Cluster) AddTServer() {
	c.TServers = append(c.TServers, c.newServer(tserverRole, 2, len(c.TServers)))
}

func (c *Cluster) newServer(role string, block, index int) *Server {
	host := fmt.Sprintf("127.%d.%d.%d", c.subnet, block, index+1)
	return &Server{
		Server:  kudu.Server{Address: net.JoinHostPort(host, rpcPort)},
		cluster: c,
		role:    role,
		host:    host,
		dir:     filepath.Join(c.Dir, fmt.Sprintf("%s-%d", role, index)),
	}
}

// Start starts the servers that are not running, and waits until ksck sees all of them and is clean.
func (c *Cluster) Start(ctx context.Context) error {
	servers := slices.Concat(c.Masters, c.TServers)
	for _, server := range servers {
		if err := server.launch(); err != nil {
			return err
		}
	}
	for _, server := range servers {
		if err := server.awaitUUID(ctx); err != nil {
			return err
		}
	}
	_, err := c.AwaitHealthy(ctx)
	return err
}

// Stop kills every server and keeps the disks.
func (c *Cluster) Stop() {
	for _, server := range slices.Concat(c.Masters, c.TServers) {
		server.Kill()
	}
}

// MasterAddresses lists the masters, running or not.
func (c *Cluster) MasterAddresses() []string {
	var addresses []string
	for _, master := range c.Masters {
		addresses = append(addresses, master.Address)
	}
	return addresses
}

// MasterList is MasterAddresses as Kudu's tools take it.
func (c *Cluster) MasterList() string { return strings.Join(c.MasterAddresses(), ",") }

// Read takes the operator's reading of the cluster.
func (c *Cluster) Read(ctx context.Context, client *kudu.Client, detail observe.Detail) cluster.Kudu {
	return observe.ReadKudu(ctx, client, c.MasterAddresses(), WebAddress, detail)
}

// WebAddress maps a server's RPC address to that of its web server.
func WebAddress(rpcAddress string) string { return strings.TrimSuffix(rpcAddress, rpcPort) + webPort }

// Dial is a kudu.Dialer.
func Dial(ctx context.Context, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

// Await calls check until it passes, and returns its last error if it never does.
func Await(ctx context.Context, check func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		if err := check(); err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
