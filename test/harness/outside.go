package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

// Outside is a machine outside Kubernetes: a network namespace within the sandbox, whose firewall
// lets it reach only the addresses that it is given. It has no DNS.
type Outside struct {
	Caller
	// Network holds its address, as a CIDR.
	Network string
}

// These count the addresses in use, which come from ranges that are reserved for documentation.
var outsides, balancers atomic.Int32

// NewOutside creates such a machine, which lasts until the test ends.
func NewOutside(t *testing.T) *Outside {
	t.Helper()
	holder := strconv.Itoa(untilInputEnds(t, "unshare", "--net", "--mount", "--propagation=slave", "cat").Pid)
	Eventually(t, "a network namespace", func() error {
		if name, _ := os.ReadFile("/proc/" + holder + "/comm"); string(name) != "cat\n" {
			return errors.New("unshare has not made it")
		}
		return nil
	})
	first := 4 * outsides.Add(1)
	address := func(offset int32) string { return fmt.Sprintf("198.51.100.%d", first+offset) }
	o := &Outside{Caller{t, []string{"nsenter", "--target", holder, "--net", "--mount", "--", "env"}}, address(0) + "/30"}
	link := "outside" + holder
	Run(t, "ip", "link", "add", link, "up", "type", "veth", "peer", "name", "eth0", "netns", holder)
	Run(t, "ip", "address", "add", address(1)+"/30", "dev", link)
	o.Run("iptables", "--append", "OUTPUT", "!", "--out-interface", "lo", "--jump", "REJECT")
	o.Run("sh", "-ec", `ip link set lo up; ip link set eth0 up; ip address add "$0/30" dev eth0; ip route add default via "$1"`, address(2), address(1))
	return o
}

// Allow opens the machine's firewall to addresses, each as IP:PORT.
func (o *Outside) Allow(addresses ...string) {
	o.t.Helper()
	for _, address := range addresses {
		host, port, _ := strings.Cut(address, ":")
		o.Run("iptables", "--insert", "OUTPUT", "--protocol", "tcp", "--destination", host, "--dport", port, "--jump", "ACCEPT")
	}
}

// SetHosts gives the machine these lines as its /etc/hosts.
func (o *Outside) SetHosts(lines ...string) {
	o.t.Helper()
	hosts := filepath.Join(o.t.TempDir(), "hosts")
	require.NoError(o.t, os.WriteFile(hosts, []byte("127.0.0.1 localhost sandbox\n"+strings.Join(lines, "\n")+"\n"), 0o600))
	o.Run("mount", "--bind", hosts, "/etc/hosts")
}

// Setenv adds variables, as NAME=VALUE, for all that runs on the machine from now on.
func (o *Outside) Setenv(variables ...string) {
	o.launcher = append(o.launcher, variables...)
}

// StartWriterOn is the cluster's own, with the client on this machine and given the outside addresses.
func (o *Outside) StartWriterOn(k *Kudu, table Table) *Writer {
	o.t.Helper()
	return k.startWriter(table, func(verb string) []string {
		return slices.Concat(o.launcher, []string{"ledger-client", verb, k.ExternalMasterAddresses()})
	})
}

// ExternalMasterAddresses returns what the connection ConfigMap tells clients outside Kubernetes.
func (k *Kudu) ExternalMasterAddresses() string {
	k.t.Helper()
	connection := &corev1.ConfigMap{}
	k.Read(k.Name+"-connection", connection)
	return connection.Data["externalMasterAddresses"]
}

// OutsideService waits for a server's Service for outside clients.
func (k *Kudu) OutsideService(pod string) *corev1.Service {
	k.t.Helper()
	k.Kubectl("wait", "--for=create", "service/"+pod+"-ext", "--timeout=4m")
	service := &corev1.Service{}
	k.Read(pod+"-ext", service)
	return service
}

// ProvideLoadBalancer does a cloud's part: it gives a server's Service the IP that it asks for, or
// else a new one, and returns IP:PORT. kube-proxy carries the traffic, and applies the source ranges.
func (k *Kudu) ProvideLoadBalancer(pod string) string {
	k.t.Helper()
	service := k.OutsideService(pod)
	ip := service.Spec.LoadBalancerIP
	if ip == "" {
		ip = fmt.Sprintf("203.0.113.%d", balancers.Add(1))
	}
	require.Equal(k.t, corev1.ServiceTypeLoadBalancer, service.Spec.Type)
	k.Kubectl("patch", "service", service.Name, "--subresource=status", "--type=merge",
		fmt.Sprintf(`--patch={"status": {"loadBalancer": {"ingress": [{"ip": %q}]}}}`, ip))
	return fmt.Sprintf("%s:%d", ip, service.Spec.Ports[0].Port)
}
