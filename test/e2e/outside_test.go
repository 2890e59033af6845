//go:build e2e && full

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

func nodePortOf(k *harness.Kudu, pod, node string) string {
	return fmt.Sprintf("%s:%d", node, k.OutsideService(pod).Spec.Ports[0].NodePort)
}

// elsewhere has another domain, other ports and Kudu's own NTP client.
func elsewhere(t *testing.T) harness.Option {
	return harness.Spec(fmt.Sprintf(`{clusterDomain: other.test, clock: {source: builtin, servers: [%q]},
  master: {ports: {rpc: 17051, web: 18051}}, tserver: {ports: {rpc: 7052, web: 18050}}}`, harness.StartTimeServer(t)))
}

func requireElsewhere(t *testing.T, k *harness.Kudu) {
	t.Helper()
	tserver := fmt.Sprintf("demo-tserver-0.%s.svc.other.test:7052", k.Namespace)
	require.Contains(t, k.CLI("tserver", "list"), tserver)
	require.Contains(t, k.CLI("master", "list"), fmt.Sprintf("demo-master-0.%s.svc.other.test:17051", k.Namespace))
	// Kudu does not start until its NTP client is synchronized.
	require.Contains(t, harness.Run(t, "kudu", "tserver", "get_flags", tserver, "--flags=time_source", "--format=csv"), "time_source,builtin")
	k.RequireKsckClean()
}

func TestARunningClusterIsExposedByLoadBalancersAndScalesWithoutRestarts(t *testing.T) {
	t.Parallel()
	// Source ranges keep traffic on the node that it arrives at, and the sandbox's one kube-proxy is node1's.
	const onNode1 = `{nodeSelector: {kubernetes.io/hostname: node1}}`
	c := harness.NewCluster(t, small(harness.Spec(`{master: `+onNode1+`, tserver: `+onNode1+`}`))...)
	earlier := writeSomeRows(c, harness.Table{Name: "earlier", Tablets: 2})
	stored, runs := c.CLI("tserver", "list"), c.PodRuns()
	client, stranger := harness.NewOutside(t), harness.NewOutside(t)

	require.ErrorContains(t, c.TryPatch(`external: {type: LoadBalancer}`), "allowUnauthenticated")
	c.Patch(fmt.Sprintf(`external: {type: LoadBalancer, allowUnauthenticated: true, sourceRanges: [%s], annotations: {a: b},
  servers: {master-0: {loadBalancerIP: 203.0.113.200}}}`, client.Network))
	master := c.ProvideLoadBalancer("demo-master-0")
	waitUntil(t, "the other load balancer to be missed", func() bool {
		return strings.Contains(c.WaitForCondition(v1alpha1.ConditionReady, "NoLoadBalancer").Message, "demo-tserver-0-ext")
	})
	c.RequireNoRestartSince(runs)
	client.Allow(master, c.ProvideLoadBalancer("demo-tserver-0"))
	c.WaitReady()
	require.Equal(t, "203.0.113.200:7051", c.ExternalMasterAddresses())
	require.Equal(t, "b", c.OutsideService("demo-tserver-0").Annotations["a"])
	require.Equal(t, stored, c.CLI("tserver", "list"))
	earlier.RequireEveryAcknowledgedRow()

	writer := client.StartWriterOn(c.Kudu, harness.Table{Name: "events", Tablets: 4})
	runs = c.PodRuns()
	c.Scale(2)
	waitUntil(t, "the new server to wait for its address", func() bool {
		log, _ := harness.Try("kubectl", "logs", "--namespace", c.Namespace, "demo-tserver-1")
		return strings.Contains(log, "Waiting for an outside address")
	})
	added := c.PodRuns()["demo-tserver-1"]
	client.Allow(c.ProvideLoadBalancer("demo-tserver-1"))
	c.WaitReady()
	writer.WaitForMoreRows()
	writer.RequireEveryAcknowledgedRow()
	runs["demo-tserver-1"] = added
	c.RequireNoRestartSince(runs)
	requireEvenOver(t, c, 2)

	// Only the NetworkPolicy keeps a stranger from the node port behind a load balancer.
	behind := nodePortOf(c.Kudu, "demo-master-0", harness.NodeAddress)
	stranger.Allow(master, behind)
	stranger.WaitUntilReaches(map[string]bool{master: false, behind: true})
	harness.EnforcePolicies(t, c.Namespace)
	stranger.WaitUntilReaches(map[string]bool{behind: false})
	client.WaitUntilReaches(map[string]bool{master: true})
}

func TestNodePortsNeedNoAddressesUnderTheOperatorAndFollowTheMasters(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, small(elsewhere(t), harness.Spec(`{external: {type: NodePort, allowUnauthenticated: true}, tserver: {pools: {b: {replicas: 1}}}}`))...)
	requireElsewhere(t, c.Kudu)
	c.Patch(`master: {replicas: 3}`)
	c.WaitReady()
	client := harness.NewOutside(t)
	for name, pod := range c.Pods() {
		client.Allow(nodePortOf(c.Kudu, name, pod.Status.HostIP))
	}
	masters := c.ExternalMasterAddresses()
	require.Len(t, strings.Split(masters, ","), 3)
	writer := client.StartWriterOn(c.Kudu, harness.Table{Name: "events", Tablets: 2})

	others := c.PodRuns()
	for pod, role := range listed(t, c, "master", "role") {
		if role == "LEADER" {
			c.Kubectl("delete", "pod", pod)
			delete(others, pod)
		}
	}
	require.Len(t, others, 4)
	writer.RequireEveryAcknowledgedRow()
	c.Kubectl("wait", "--for=jsonpath={.status.readyReplicas}=3", "statefulset/demo-master", "--timeout=4m")
	c.WaitReady()
	require.Equal(t, masters, c.ExternalMasterAddresses())
	c.RequireNoRestartSince(others)

	c.Patch(`master: {replicas: 1}`)
	c.WaitReady()
	require.Equal(t, strings.Split(masters, ",")[0], c.ExternalMasterAddresses())
	// The C++ client, which Python and Impala use.
	require.Contains(t, client.Run("kudu", "table", "scan", c.ExternalMasterAddresses(), "events", "--show_values=false"), "Total count")

	runs := c.PodRuns()
	c.Patch(`external: {type: None}`)
	c.WaitReady()
	require.Empty(t, c.ExternalMasterAddresses())
	require.NotContains(t, c.Kubectl("get", "services"), "NodePort")
	c.RequireNoRestartSince(runs)
}

func TestChartAloneServesOutsideClientsAndScalesWithoutRestarts(t *testing.T) {
	t.Parallel()
	c := harness.NewChart(t, harness.Helm3, small(elsewhere(t), harness.Spec(`external: {type: NodePort, firstNodePorts: {master: 30010, tserver: 30020}}`))...)
	require.ErrorContains(t, c.Release("install"), "allowUnauthenticated")
	require.ErrorContains(t, c.Release("install", "--set=external.allowUnauthenticated=true"), "Set external.host")
	const exposed = "--set=external.allowUnauthenticated=true,external.host=" + harness.NodeAddress
	require.NoError(t, c.Release("install", exposed))
	requireElsewhere(t, c.Kudu)
	client := harness.NewOutside(t)
	client.Allow(harness.NodeAddress+":30010", harness.NodeAddress+":30020", harness.NodeAddress+":30021")
	writer := client.StartWriterOn(c.Kudu, harness.Table{Name: "events", Tablets: 4})

	runs := c.PodRuns()
	require.NoError(t, c.Release("upgrade", exposed, "--set=tserver.replicas=2"))
	writer.WaitForMoreRows()
	writer.RequireEveryAcknowledgedRow()
	require.Equal(t, 2, c.Ksck().ReplicasByPod()["demo-tserver-1"])
	c.RequireNoRestartSince(runs)
}

func TestAKerberizedClusterNeedsNoAcknowledgementAndAdmitsOnlyOutsidersWithATicket(t *testing.T) {
	t.Parallel()
	pods := []string{"demo-master-0", "demo-tserver-0"}
	kerberos := harness.NewKerberos(t, pods...)
	c := harness.CreateCluster(t, small(kerberos.Option(), harness.Spec(`external: {type: LoadBalancer, domain: kudu.test}`), harness.Spec(`security: {kerberos: {users: ["*"]}}`))...)

	client := harness.NewOutside(t)
	client.Allow(regexp.MustCompile(`kdc = ([\d.:]+)`).FindStringSubmatch(kerberos.Config)[1])
	var hosts []string
	for _, pod := range pods {
		address := c.ProvideLoadBalancer(pod)
		client.Allow(address)
		hosts = append(hosts, strings.Split(address, ":")[0]+" "+pod+".kudu.test")
	}
	client.SetHosts(hosts...)
	require.Contains(t, waitStalled(c, "MissingOutsidePrincipal"), "kudu/demo-master-0.kudu.test@EXAMPLE.COM")
	c.WaitForCondition(v1alpha1.ConditionAvailable, "Available")
	runs := c.PodRuns()
	kerberos.AddPrincipals("kudu/demo-master-0.kudu.test")
	c.WaitReady()

	_, err := client.Try("kudu", "table", "list", c.ExternalMasterAddresses())
	require.ErrorContains(t, err, "Kerberos")
	client.Setenv(kerberos.Login("analyst")...)
	// Any change to a pod has the kubelet refresh its files, which it otherwise does once a minute.
	c.Kubectl("annotate", "pod/demo-master-0", "keytab=new")
	harness.Eventually(t, "the master to see the new key", func() error {
		_, err := client.Try("kudu", "table", "list", c.ExternalMasterAddresses())
		return err
	})
	c.RequireNoRestartSince(runs)
	client.StartWriterOn(c.Kudu, harness.Table{Name: "events", Tablets: 2}).RequireEveryAcknowledgedRow()
	require.Contains(t, client.Run("kudu", "table", "scan", c.ExternalMasterAddresses(), "events", "--show_values=false"), "Total count")
}
