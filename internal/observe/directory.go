package observe

import (
	"context"
	"fmt"
	"maps"
	"net"
	"sync"
)

// directory dials by pods and never by DNS, so that nothing a server says can send the operator elsewhere.
type directory struct {
	dialPods PodDialer

	mu   sync.Mutex
	pods map[string]listing
}

type listing struct {
	PodAddress
	// listed ends when the pod goes. Its IP then swallows packets, and each call would sit out its timeout.
	listed context.Context
	unlist context.CancelFunc
}

// update replaces the pods, which are given by host name, and says whether they are news.
func (d *directory) update(pods map[string]PodAddress) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pods != nil && maps.EqualFunc(d.pods, pods, func(l listing, pod PodAddress) bool { return l.PodAddress == pod }) {
		return false
	}
	next := map[string]listing{}
	for host, pod := range pods {
		entry := d.pods[host]
		if entry.IP == pod.IP {
			delete(d.pods, host)
		} else {
			entry.listed, entry.unlist = context.WithCancel(context.Background())
		}
		entry.PodAddress = pod
		next[host] = entry
	}
	for _, gone := range d.pods {
		gone.unlist()
	}
	d.pods = next
	return true
}

func (d *directory) dial(ctx context.Context, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	pod, found := d.pods[host]
	d.mu.Unlock()
	if !found {
		return nil, fmt.Errorf("no running pod of this cluster is %s", host)
	}
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(pod.listed, cancel)
	// The client ends ctx with every connection, also one that it never got.
	context.AfterFunc(ctx, func() { forget() })
	conn, err := d.dialPods(ctx, pod.PodAddress, port)
	if err == nil {
		context.AfterFunc(ctx, func() { _ = conn.Close() })
	}
	return conn, err
}
