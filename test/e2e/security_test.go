//go:build e2e && full

package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"kuduoperator.io/kudu-operator/test/harness"
)

const webSecret = "kudu-web-tls"

// securedSample is config/samples/secured.yaml, in the KDC's namespace.
func securedSample(t *testing.T, realm *harness.Kerberos, more ...harness.Option) []harness.Option {
	var sample struct{ Spec map[string]any }
	text, err := os.ReadFile(harness.RepoPath("config/samples/secured.yaml"))
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &sample))
	spec, err := yaml.Marshal(sample.Spec)
	require.NoError(t, err)
	return append([]harness.Option{harness.InNamespace(realm.Namespace), harness.Spec(string(spec))}, more...)
}

// as runs a program with another login than the harness's.
func as(login []string, command ...string) (string, error) {
	return harness.Try("env", slices.Concat(login, command)...)
}

func requireOnlyListedUsersGetIn(t *testing.T, realm *harness.Kerberos, c *harness.Kudu, certificate string) {
	t.Helper()
	nobody, user := []string{"KRB5CCNAME=" + realm.Path("no tickets")}, realm.Login("spark")
	_, err := as(nobody, "kudu", "table", "list", c.MasterAddresses())
	require.ErrorContains(t, err, "server requires authentication")
	_, err = as(realm.Login("stranger"), "kudu", "table", "list", c.MasterAddresses())
	require.ErrorContains(t, err, "unauthorized access")
	_, err = as(user, "kudu", "table", "list", c.MasterAddresses())
	require.NoError(t, err)
	_, err = as(user, "kudu", "master", "set_flag", c.Host("demo-master-0"), "v", "0")
	require.ErrorContains(t, err, "unauthorized access")

	page := []string{"curl", "--silent", "--show-error", "--fail", "--noproxy", "*", "--negotiate", "--user", ":", "--cacert", certificate, "https://" + c.Host("demo-master-0") + ":8051/healthz"}
	_, err = as(nobody, page...)
	require.ErrorContains(t, err, "401")
	_, err = as(user, page...)
	require.NoError(t, err)
}

// requireNoSecretIsShown looks through the namespace's other objects, Helm's records and the logs.
func requireNoSecretIsShown(t *testing.T, c *harness.Cluster, keytabFile []byte, tlsKeyFile string) {
	t.Helper()
	shown := c.Kubectl("get", "kuduclusters,events,configmaps,pods,statefulsets,jobs", "--output=json") +
		c.Kubectl("logs", "--selector=app.kubernetes.io/name=kudu", "--tail=-1", "--max-log-requests=20") +
		harness.Run(t, "kubectl", "logs", "--namespace", harness.OperatorNamespace, "deployment/kudu-operator")
	releases := &corev1.SecretList{}
	require.NoError(t, harness.Client(t).List(t.Context(), releases, client.InNamespace(c.Namespace), client.MatchingLabels{"owner": "helm"}))
	for _, release := range releases.Items {
		record, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(release.Data["release"])))
		require.NoError(t, err)
		text, err := io.ReadAll(record)
		require.NoError(t, err)
		require.Contains(t, string(text), harness.KeytabSecret)
		shown += string(text)
	}
	require.NotEmpty(t, releases.Items)

	keys := keytab.New()
	require.NoError(t, keys.Unmarshal(keytabFile))
	pem, err := os.ReadFile(tlsKeyFile)
	require.NoError(t, err)
	secrets := []string{strings.Split(string(pem), "\n")[5], base64.StdEncoding.EncodeToString(pem[:300]), base64.StdEncoding.EncodeToString(keytabFile[:150])}
	for _, entry := range keys.Entries {
		key := entry.Key.KeyValue
		secrets = append(secrets, string(key), hex.EncodeToString(key), base64.StdEncoding.EncodeToString(key))
	}
	require.False(t, slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(shown, secret) }), "a secret is shown")
}

func TestKerberizedClusterInThreeZonesScalesAndRotatesItsKeys(t *testing.T) {
	t.Parallel()
	servers := []string{"demo-master-0", "demo-master-1", "demo-master-2", "demo-tserver-0", "demo-tserver-1", "demo-tserver-2"}
	realm := harness.NewKerberos(t, servers[1:]...)
	realm.AddKeys("HTTP", "demo-master-0")
	c := harness.CreateCluster(t, securedSample(t, realm, harness.ThreeZones())...)
	require.Contains(t, waitStalled(c, "BadCredentials"), `Secret "kudu-web-tls" does not exist`)
	certificate, tlsKey := realm.IssueCertificate(webSecret)
	require.Contains(t, waitStalled(c, "MissingPrincipal"), "kudu/"+c.Host("demo-master-0")+"@EXAMPLE.COM")
	require.Empty(t, c.Pods())
	realm.AddKeys("kudu", "demo-master-0")
	c.WaitReady()
	writer := c.StartWriter()
	requireOnlyListedUsersGetIn(t, realm, c.Kudu, certificate)

	runs := c.PodRuns()
	c.Scale(4)
	require.Contains(t, waitStalled(c, "MissingPrincipal"), "demo-tserver-3")
	realm.AddKeys("kudu", "demo-tserver-3")
	c.WaitReady()
	require.Len(t, c.Ksck().ReplicasByPod(), 4)
	c.Scale(3)
	c.WaitReady()
	requireEvenOver(t, c, 3)
	require.ElementsMatch(t, []string{"/zone-1", "/zone-2", "/zone-3"}, slices.Collect(maps.Values(c.Locations())))
	c.RequireNoRestartSince(runs)

	replaced := watchReplacements(t, c)
	keytabFile := realm.AddKeys("kudu", servers...)
	waitUntil(t, "every server to restart", func() bool { return len(replaced()) >= len(servers) })
	c.WaitReady()
	require.ElementsMatch(t, servers, replaced())
	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
	c.RequireSpreadOverZones()
	requireNoMaintenance(t, c)
	requireNoSecretIsShown(t, c, keytabFile, tlsKey)
}

func TestKerberosIsTurnedOnWhileHibernatedAndACertificateIsRenewed(t *testing.T) {
	t.Parallel()
	realm := harness.NewKerberos(t, "demo-master-0", "demo-master-1", "demo-master-2", "demo-tserver-0", "demo-tserver-1")
	certificate, _ := realm.IssueCertificate(webSecret)
	c := harness.NewCluster(t, small(harness.InNamespace(realm.Namespace), harness.Spec("{rebalance: {engine: kudu}, security: {web: {tlsSecretName: kudu-web-tls}}}"))...)
	writer := writeSomeRows(c, harness.Table{Name: "events", Replicas: 1, Tablets: 4})

	const kerberos = "security: {kerberos: {realm: EXAMPLE.COM, keytabSecretName: kudu-keytab, configMapName: krb5, users: [admin], superusers: [admin]}}"
	require.ErrorContains(t, c.TryPatch(kerberos), "only while the cluster is hibernated")
	c.Patch("hibernated: true")
	waitUntil(t, "the pods to go", func() bool { return len(c.Pods()) == 0 })
	c.Patch(kerberos)
	c.Patch("hibernated: false")
	c.WaitReady()
	_, err := as(realm.Login("stranger"), "kudu", "table", "list", c.MasterAddresses())
	require.ErrorContains(t, err, "unauthorized access")

	replaced := watchReplacements(t, c)
	realm.IssueCertificate(webSecret)
	waitUntil(t, "both servers to restart", func() bool { return len(replaced()) >= 2 })
	c.WaitReady()
	require.ElementsMatch(t, slices.Collect(maps.Keys(c.Pods())), replaced())
	// As Prometheus does, with no login.
	require.Contains(t, harness.Run(t, "curl", "--silent", "--show-error", "--noproxy", "*", "--cacert", certificate, "https://"+c.Host("demo-tserver-0")+":8050/metrics_prometheus"), "kudu_")

	c.Patch("{master: {replicas: 3}, tserver: {replicas: 2}}")
	c.WaitReady()
	requireEvenOver(t, c, 2)
	require.Contains(t, c.Kubectl("exec", "demo-master-2", "--", "kudu", "table", "list", c.MasterAddresses()), "events")
	writer.RequireEveryAcknowledgedRow()
}

func TestChartAloneRunsItsJobsAndGuardsOnASecuredCluster(t *testing.T) {
	t.Parallel()
	realm := harness.NewKerberos(t, "demo-master-0", "demo-master-1", "demo-master-2", "demo-tserver-a-0", "demo-tserver-a-1", "demo-tserver-b-0", "demo-tserver-c-0")
	realm.IssueCertificate(webSecret)
	c := harness.NewChart(t, harness.Helm3, securedSample(t, realm, harness.Spec(
		"tserver: {replicas: 0, pools: {a: {replicas: 2, zone: zone-1}, b: {replicas: 1, zone: zone-2}, c: {replicas: 1, zone: zone-3}}}"))...)
	require.NoError(t, c.Release("install"))
	requireHelmTestPasses(t, c)
	writer := c.StartWriterOn(harness.Table{Name: "events", Replicas: 3, Tablets: 4})
	writer.Stop()
	require.Contains(t, c.Ksck().ReplicasByPod(), "demo-tserver-a-1")

	require.NoError(t, c.Release("upgrade", "--set", "tserver.pools.a.replicas=1"))
	requireChartServes(t, c, 3)
	c.RequireSpreadOverZones()
	writer.RequireEveryAcknowledgedRow()
	require.ErrorContains(t, c.Release("upgrade", "--set", "security.kerberos.realm=OTHER.COM"), "hibernated=true first")

	runs := c.PodRuns()
	require.Error(t, c.Release("upgrade", "--set", "tserver.pools.a.replicas=1,external.type=LoadBalancer,external.domain=kudu.test"))
	_, err := c.FinishHook("prepare")
	require.ErrorContains(t, err, "no key for kudu/demo-master-0.kudu.test@EXAMPLE.COM")
	c.RequireNoRestartSince(runs)

	c.Kubectl("delete", "persistentvolumeclaim/data-0-demo-master-2", "pod/demo-master-2")
	waitUntil(t, "the empty master to see the others' catalog", func() bool {
		message, _ := harness.Try("kubectl", "get", "pod/demo-master-2", "--namespace", c.Namespace, "--output=jsonpath={..terminated.message}")
		return strings.Contains(message, "has a catalog")
	})
}
