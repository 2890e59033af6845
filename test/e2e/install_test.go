//go:build e2e && full

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

const (
	packagedVersion = "9.8.7"
	packagedImage   = "localhost/packaged/kudu-operator:9.8.7"
	crd             = "crd/kuduclusters.kuduoperator.io"
)

func TestOperatorChartWorksAndUninstallingItKeepsTheData(t *testing.T) {
	chart := filepath.Join(buildPackages(t), "kudu-operator-"+packagedVersion+".tgz")
	removeUsualOperator(t)
	home, watched := harness.NewNamespace(t), harness.NewNamespace(t)
	helm := func(program string, args ...string) {
		harness.Run(t, program, append(args, "--namespace", home, "--wait")...)
	}
	t.Cleanup(func() { helm("helm", "uninstall", "operator", "--ignore-not-found") })

	// The usual operator has left its CRD behind.
	helm("helm", "install", "operator", chart, "--take-ownership", "--set", "watchNamespaces={"+watched+"}")
	requireKept := startCluster(t, watched)
	requireRightsOnlyIn(t, home, watched)
	helm("helm", "uninstall", "operator")
	requireKept()

	helm("helm4", "install", "operator", chart)
	require.True(t, operatorCan(home, "list", "secrets", "--all-namespaces"))
	harness.NewCluster(t, small()...).Delete()
	helm("helm4", "upgrade", "operator", chart, "--set", "crd.install=false")
	requireKept()
	helm("helm4", "upgrade", "operator", chart, "--set", "crd.install=true")
	helm("helm4", "uninstall", "operator")
	requireKept()
}

func TestInstallYAMLWorksAndDeletingItKeepsTheData(t *testing.T) {
	file := filepath.Join(buildPackages(t), "install.yaml")
	removeUsualOperator(t)
	harness.Run(t, "kubectl", "apply", "--filename", file)
	requireKept := startCluster(t, harness.NewNamespace(t))
	require.Equal(t, packagedImage, harness.OperatorPods(t)[0].Spec.Containers[0].Image)

	t.Cleanup(func() {
		for _, kind := range []string{"validatingadmissionpolicy", "validatingadmissionpolicybinding"} {
			harness.Run(t, "kubectl", "patch", kind, "protect.kuduoperator.io", "forbid-deletion.kuduoperator.io",
				"--type=merge", "--patch", `{"metadata": {"finalizers": null}}`)
		}
	})
	// The second time, the policies themselves have been deleted.
	for range 2 {
		_, err := harness.Try("kubectl", "delete", "--filename", file)
		require.ErrorContains(t, err, "kuduoperator.io/protected")
		waitUntil(t, "the operator to go", func() bool { return len(harness.OperatorPods(t)) == 0 })
		requireKept()
		require.Equal(t, "Active", harness.Run(t, "kubectl", "get", "namespace", harness.OperatorNamespace, "--output=jsonpath={.status.phase}"))
	}
}

func TestKustomizeAndGoInstallWorkFromAGitURL(t *testing.T) {
	url, folder := publishCheckout(t), t.TempDir()
	clone := filepath.Join(folder, "clone")
	harness.Run(t, "git", "clone", url, clone)
	harness.Run(t, "env", "GOBIN="+folder, "go", "install", "-C", clone, ".")
	require.Contains(t, harness.Run(t, filepath.Join(folder, "kudu-operator"), "--version"), "dev")

	removeUsualOperator(t)
	harness.Run(t, "kubectl", "apply", "--kustomize", url+"//config/default?ref=main")
	require.True(t, operatorCan(harness.OperatorNamespace, "list", "secrets", "--all-namespaces"))
	undeploy(t)

	for _, namespace := range []string{"team-a", "team-b"} {
		harness.Run(t, "kubectl", "create", "namespace", namespace)
		t.Cleanup(func() { harness.Run(t, "kubectl", "delete", "namespace", namespace) })
	}
	overlay := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(overlay, "kustomization.yaml"), fmt.Appendf(nil,
		"resources: [%q]\nimages: [{name: localhost/kudu-operator, newTag: dev}]", url+"//config/namespaced?ref=main"), 0o600))
	harness.Run(t, "kubectl", "apply", "--kustomize", overlay)
	requireKept := startCluster(t, "team-b")
	requireRightsOnlyIn(t, harness.OperatorNamespace, "team-b")
	undeploy(t)
	requireKept()
	// A KuduCluster, and so its namespace, goes only while an operator runs.
	deployUsualOperator(t)
}

// buildPackages returns a folder outside the checkout, and loads its image into the nodes.
func buildPackages(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	harness.Run(t, harness.RepoPath("hack/dist"), folder, packagedVersion, packagedImage, runtime.GOARCH)
	harness.Run(t, "env", "--chdir", folder, "sha256sum", "--check", "SHA256SUMS")
	binary := filepath.Join(folder, "kudu-operator-"+packagedVersion+"-linux-"+runtime.GOARCH)
	require.Contains(t, harness.Run(t, binary, "--version"), packagedVersion)
	require.Contains(t, harness.Run(t, filepath.Join(folder, "kubectl-kudu-"+packagedVersion+"-linux-"+runtime.GOARCH), "--version"), packagedVersion)
	for node := range strings.FieldsSeq(harness.Run(t, "kubectl", "get", "nodes", "--output=jsonpath={.items[*].metadata.name}")) {
		harness.Ctr(t, node, "images", "import", binary+".oci.tar")
	}
	return folder
}

// publishCheckout commits the checkout as it stands to a new repository, and returns its URL.
func publishCheckout(t *testing.T) string {
	t.Helper()
	repository := filepath.Join(t.TempDir(), "kudu-operator.git")
	harness.Run(t, "git", "init", "--bare", "--initial-branch=main", repository)
	git := []string{"-C", harness.RepoPath("."), "--git-dir", repository, "--work-tree=.", "-c", "user.name=test", "-c", "user.email=test@localhost"}
	harness.Run(t, "git", append(git, "add", "--all")...)
	harness.Run(t, "git", append(git, "commit", "--no-gpg-sign", "--message=Publish")...)
	return "file://" + repository
}

// removeUsualOperator lasts until the test ends.
func removeUsualOperator(t *testing.T) {
	t.Helper()
	t.Cleanup(func() { deployUsualOperator(t) })
	undeploy(t)
}

func undeploy(t *testing.T) {
	t.Helper()
	harness.Run(t, "make", "-C", harness.RepoPath("."), "undeploy", "OVERLAY=config/default")
	waitUntil(t, "the operator to go", func() bool { return len(harness.OperatorPods(t)) == 0 })
}

func deployUsualOperator(t *testing.T) {
	t.Helper()
	harness.Run(t, "make", "-C", harness.RepoPath("."), "sandbox-deploy")
}

// startCluster writes rows to a new cluster. It returns a check that the cluster, its rows and its safeguards are still there.
func startCluster(t *testing.T, namespace string) (requireKept func()) {
	t.Helper()
	c := harness.NewCluster(t, small(harness.InNamespace(namespace), harness.Spec("deletionPolicy: Forbid"))...)
	writer, original := writeSomeRows(c, harness.Table{Name: "events", Replicas: 1, Tablets: 2}), c.PodRuns()
	return func() {
		t.Helper()
		_, err := harness.Try("kubectl", "delete", crd, "--dry-run=server")
		require.ErrorContains(t, err, "kuduoperator.io/protected")
		_, err = harness.Try("kubectl", "delete", "kudu", c.Name, "--namespace", namespace, "--dry-run=server")
		require.ErrorContains(t, err, "deletionPolicy is Forbid")
		require.Nil(t, c.Get().DeletionTimestamp)
		c.RequireNoRestartSince(original)
		writer.RequireEveryAcknowledgedRow()
	}
}

func requireRightsOnlyIn(t *testing.T, home, watched string) {
	t.Helper()
	require.True(t, operatorCan(home, "list", "secrets", "--namespace", watched))
	require.False(t, operatorCan(home, "list", "secrets", "--namespace", "default"))
	require.True(t, operatorCan(home, "get", "persistentvolumes"))
}

func operatorCan(home string, what ...string) bool {
	_, err := harness.Try("kubectl", append([]string{"auth", "can-i", "--as", "system:serviceaccount:" + home + ":kudu-operator"}, what...)...)
	return err == nil
}
