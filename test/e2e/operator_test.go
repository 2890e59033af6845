//go:build e2e && full

package e2e

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

func TestOperatorOutsideTheClusterScalesOnlyItsNamespaces(t *testing.T) {
	namespace := harness.NewNamespace(t)
	harness.RunOperatorOutside(t, "--namespaces", namespace)
	ignored := harness.CreateCluster(t, small()...)
	c := harness.NewCluster(t, harness.InNamespace(namespace), harness.Masters(1), harness.TServers(4))
	writer := c.StartWriter()

	c.Scale(3)
	c.WaitReady()
	writer.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 3)
	require.Empty(t, ignored.Pods())
	holder := harness.Run(t, "kubectl", "get", "lease/kudu-operator.kuduoperator.io", "--namespace", harness.OperatorNamespace, "--output=jsonpath={.spec.holderIdentity}")
	require.Regexp(t, "^"+strings.TrimSpace(harness.Run(t, "uname", "--nodename"))+"_", holder, "it must hold the lease that a deployed operator would wait for")
}

func TestNewOperatorWithANewChartRestartsNoPod(t *testing.T) {
	c := harness.NewCluster(t, small(harness.Spec(`flags: {superuser_acl: "kudu,root"}`))...)
	original := c.PodRuns()

	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "next"), os.DirFS(harness.RepoPath("helm-charts/kudu"))))
	replaceIn(t, filepath.Join(dir, "next/templates/_pod.tpl"), "periodSeconds: 20", "periodSeconds: 21")
	replaceIn(t, filepath.Join(dir, "next/templates/_flags.tpl"), `"52428800"`, `"52428801"`)
	replaceIn(t, filepath.Join(dir, "next/templates/_flags.tpl"), `"kudu"`, `"backup"`)
	watches := filepath.Join(dir, "watches.yaml")
	require.NoError(t, os.WriteFile(watches, []byte(`[{group: kuduoperator.io, version: v1alpha1, kind: KuduCluster, chart: next}]`), 0o600))
	harness.RunOperatorOutside(t, "--watches-file", watches)

	c.WaitForStatus("the difference to be reported", func(status v1alpha1.KuduClusterStatus) bool {
		return strings.Contains(status.Servers[1].Message, "next restart")
	})
	c.Scale(2)
	c.WaitReady()
	require.Contains(t, c.Kubectl("get", "configmap/demo-config", "--output=yaml"), "--superuser_acl=backup,kudu,root")
	c.RequireNoRestartSince(original)

	c.Patch(`tserver: {podAnnotations: {restart: now}}`)
	c.WaitReady()
	require.Equal(t, "52428801", flagOf(t, c, "demo-tserver-0", "rpc_max_message_size"))
}

func replaceIn(t *testing.T, file, old, replacement string) {
	t.Helper()
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Contains(t, string(text), old)
	require.NoError(t, os.WriteFile(file, []byte(strings.ReplaceAll(string(text), old, replacement)), 0o600))
}

func TestMetricsNeedAuthorizationAndRolesGrantNoMoreThanTheySay(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, small()...)
	c.Kubectl("create", "serviceaccount", "prometheus")
	account := c.Namespace + ":prometheus"
	token := strings.TrimSpace(c.Kubectl("create", "token", "prometheus"))
	// The operator signs its own certificate.
	web := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	scrape := func(token string) (int, string) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprintf("https://%s:8443/metrics", harness.OperatorPods(t)[0].Status.PodIP), nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := web.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, string(body)
	}

	code, _ := scrape("")
	require.Equal(t, http.StatusUnauthorized, code)
	code, _ = scrape(token)
	require.Equal(t, http.StatusForbidden, code)
	c.Kubectl("create", "clusterrolebinding", c.Namespace, "--clusterrole=kudu-operator-metrics-reader", "--serviceaccount="+account)
	t.Cleanup(func() { c.Kubectl("delete", "clusterrolebinding", c.Namespace) })
	waitUntil(t, "the cluster's metric", func() bool {
		_, body := scrape(token)
		return strings.Contains(body, fmt.Sprintf(`kudu_cluster_condition{condition="Ready",kudu_cluster="demo",namespace=%q,reason="Ready"} 1`, c.Namespace))
	})

	can := func(account string, what ...string) bool {
		_, err := harness.Try("kubectl", append([]string{"auth", "can-i", "--namespace", c.Namespace, "--as", "system:serviceaccount:" + account}, what...)...)
		return err == nil
	}
	operator := harness.OperatorNamespace + ":kudu-operator"
	require.True(t, can(operator, "create", "pods", "--subresource=eviction"))
	require.False(t, can(operator, "create", "pods", "--subresource=exec"))
	require.False(t, can(operator, "create", "rolebindings"))
	require.False(t, can(operator, "watch", "secrets"), "it could cache other people's Secrets")
	c.Kubectl("create", "rolebinding", "view", "--clusterrole=view", "--serviceaccount="+account)
	waitUntil(t, "a viewer to see clusters", func() bool { return can(account, "get", "kuduclusters") })
	require.False(t, can(account, "patch", "kuduclusters"))
	c.Kubectl("create", "rolebinding", "edit", "--clusterrole=edit", "--serviceaccount="+account)
	waitUntil(t, "an editor to scale clusters", func() bool { return can(account, "patch", "kuduclusters", "--subresource=scale") })
}
