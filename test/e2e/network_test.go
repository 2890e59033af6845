//go:build e2e && full

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func TestNetworkPolicyAdmitsOnlyWhoIsNamed(t *testing.T) {
	t.Parallel()
	namespace := harness.NewNamespace(t)
	harness.EnforcePolicies(t, namespace)
	managed := harness.CreateCluster(t, harness.InNamespace(namespace), harness.Named("managed"), harness.Sample(t, "development.yaml"))
	alone := harness.NewChart(t, harness.Helm3, small(harness.InNamespace(namespace))...)
	// The servers, the chart's Jobs and the operator all get through.
	require.NoError(t, alone.Release("install"))
	managed.WaitReady()
	writeSomeRows(managed, harness.Table{Name: "events", Tablets: 2}).RequireEveryAcknowledgedRow()

	app, apps := harness.NewCallerPod(t)
	prometheus, monitoring := harness.NewCallerPod(t)
	ports := func(rpc, web bool) map[string]bool {
		reachable := map[string]bool{}
		for _, k := range []*harness.Kudu{managed.Kudu, alone.Kudu} {
			master, tserver := k.Host(k.Name+"-master-0"), k.Host(k.Name+"-tserver-0")
			reachable[master+":7051"], reachable[tserver+":7050"], reachable[master+":8051"], reachable[tserver+":8050"] = rpc, rpc, web, web
		}
		return reachable
	}
	app.WaitUntilReaches(ports(false, false))

	runs := managed.PodRuns()
	managed.Patch(fmt.Sprintf(`networkPolicy: {clientNamespaces: [%s], metricsNamespaces: [%s]}`, apps, monitoring))
	require.NoError(t, alone.Release("upgrade", "--no-hooks", fmt.Sprintf("--set=networkPolicy.clientNamespaces={%s},networkPolicy.metricsNamespaces={%s}", apps, monitoring)))
	app.WaitUntilReaches(ports(true, false))
	prometheus.WaitUntilReaches(ports(false, true))
	require.Contains(t, app.Run("kudu", "table", "list", managed.MasterAddresses()), "events")
	managed.RequireNoRestartSince(runs)
}

func TestAWebUIsRouteComesAndGoesWithItsCRDAndHoldsUpNothing(t *testing.T) {
	t.Parallel()
	const published = `{external: {allowUnauthenticated: true}, master: {ui: {route: {host: kudu.test, gateway: {name: public}}, ingress: {host: kudu.test}}}}`
	crd := filepath.Join(harness.NetworkTool(t, "gateway-crds"), "gateway.networking.k8s.io_httproutes.yaml")
	removeCRD := func() { harness.Run(t, "kubectl", "delete", "--ignore-not-found", "--filename", crd) }
	t.Cleanup(removeCRD)
	c := harness.CreateCluster(t, small(harness.Spec(published))...)
	alone := harness.NewChart(t, harness.Helm3, small(harness.Spec(published), harness.Spec(`hibernated: true`))...)

	require.ErrorContains(t, alone.Release("install"), "master.ui.route needs gateway.networking.k8s.io/v1/HTTPRoute")
	require.Contains(t, waitStalled(c, "MissingAPI"), `HTTPRoute "demo-master-ui"`)
	c.Kubectl("wait", "kudu/demo", "--for=condition=Available", "--timeout=4m")

	harness.Run(t, "kubectl", "create", "--filename", crd)
	c.WaitReady()
	require.NoError(t, alone.Release("install"))
	for _, k := range []*harness.Kudu{c.Kudu, alone.Kudu} {
		require.Equal(t, "public demo-master-ui 8051", k.Kubectl("get", "httproute/demo-master-ui", "--output=jsonpath={.spec.parentRefs[0].name} {..backendRefs[0].name} {..backendRefs[0].port}"))
		require.Equal(t, "demo-master-ui web", k.Kubectl("get", "ingress/demo-master-ui", "--output=jsonpath={..service.name} {..service.port.name}"))
	}

	removeCRD()
	c.Scale(2)
	waitStalled(c, "MissingAPI")
	c.Kubectl("wait", "kudu/demo", "--for=jsonpath={.status.readyTservers}=2", "--timeout=4m")
	c.Patch(`master: {ui: {route: null}}`)
	c.WaitReady()
	c.Delete()
}

// The sandbox has only IPv4, so the Services go to an API server of their own, which prefers IPv6.
func TestServicesGetIPv4AddressesOnADualStackCluster(t *testing.T) {
	t.Parallel()
	folder, pki := t.TempDir(), filepath.Join(os.Getenv("KUDU_SANDBOX"), "pki")
	etcd, port := "http://127.0.0.1:"+harness.FreePort(t), harness.FreePort(t)
	harness.Background(t, "etcd", "--data-dir", filepath.Join(folder, "etcd"), "--listen-client-urls", etcd, "--advertise-client-urls", etcd,
		"--listen-peer-urls", "http://127.0.0.1:"+harness.FreePort(t))
	harness.Background(t, "kube-apiserver", "--etcd-servers", etcd, "--bind-address", harness.NodeAddress, "--secure-port", port,
		"--service-cluster-ip-range=fd00::/112,192.0.2.0/24", "--advertise-address=fd00:1::1", "--endpoint-reconciler-type=none",
		"--tls-cert-file", pki+"/cert.pem", "--tls-private-key-file", pki+"/key.pem", "--token-auth-file", pki+"/tokens.csv",
		"--service-account-issuer=test", "--service-account-key-file", pki+"/cert.pem", "--service-account-signing-key-file", pki+"/key.pem")
	server := "--server=https://" + harness.NodeAddress + ":" + port
	harness.Eventually(t, "the API server", func() error {
		_, err := harness.Try("kubectl", server, "get", "service/kubernetes")
		return err
	})
	require.Equal(t, "fd00::1", harness.Run(t, "kubectl", server, "get", "service/kubernetes", "--output=jsonpath={.spec.clusterIP}"))

	manifest := filepath.Join(folder, "services.yaml")
	require.NoError(t, os.WriteFile(manifest, []byte(harness.Run(t, "helm", "template", "demo", harness.RepoPath("helm-charts/kudu"),
		"--kube-version=1.34.0", "--show-only=templates/services.yaml", "--show-only=templates/external.yaml",
		"--set=external.type=LoadBalancer,external.domain=kudu.test,external.allowUnauthenticated=true")), 0o600))
	addresses := strings.Fields(harness.Run(t, "kubectl", server, "create", "--validate=false", "--filename", manifest, `--output=jsonpath={.spec.clusterIPs[*]}{"\n"}`))
	require.Len(t, addresses, 16)
	for _, address := range addresses {
		require.Regexp(t, `^(None|192\.0\.2\.\d+)$`, address)
	}
}
