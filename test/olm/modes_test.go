//go:build e2e

package olm

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func smallClusterIn(t *testing.T, namespace string) *harness.Cluster {
	t.Helper()
	return harness.CreateCluster(t, defaultImage, harness.InNamespace(namespace), harness.Masters(1), harness.TServers(1))
}

// requireServesOnly installs the operator for the targets, and returns their clusters.
func requireServesOnly(t *testing.T, home string, targets ...string) (installation, []*harness.Cluster) {
	t.Helper()
	ignored := smallClusterIn(t, harness.NewNamespace(t))
	operator := install(t, home, newer, targets...)
	var clusters []*harness.Cluster
	for _, target := range targets {
		clusters = append(clusters, smallClusterIn(t, target))
	}
	for _, c := range clusters {
		c.WaitReady()
		c.RequireKsckClean()
		require.True(t, operator.mayReadSecrets(c.Namespace))
	}
	require.Empty(t, ignored.Get().Status.Conditions)
	require.False(t, operator.mayReadSecrets(ignored.Namespace))
	return operator, clusters
}

func TestSingleNamespace(t *testing.T) {
	t.Parallel()
	requireServesOnly(t, harness.NewNamespace(t), harness.NewNamespace(t))
}

func TestMultiNamespace(t *testing.T) {
	t.Parallel()
	requireServesOnly(t, harness.NewNamespace(t), harness.NewNamespace(t), harness.NewNamespace(t))
}

func TestOwnNamespaceAndThePoliciesInTheDescription(t *testing.T) {
	t.Parallel()
	home := harness.NewNamespace(t)
	operator, clusters := requireServesOnly(t, home, home)
	c := clusters[0]
	c.Patch("deletionPolicy: Forbid")
	tryDeleting := func(object string) error {
		_, err := harness.Try("kubectl", "delete", object, "--namespace", home, "--dry-run=server")
		return err
	}

	_, block, _ := strings.Cut(operator.kubectl("get", "clusterserviceversions", "--output", "jsonpath={.items[0].spec.description}"), "```yaml")
	policies := filepath.Join(t.TempDir(), "policies.yaml")
	require.NoError(t, os.WriteFile(policies, []byte(strings.TrimRight(block, "`\n")), 0o600))
	harness.Run(t, "kubectl", "apply", "--filename", policies)
	for object, refusal := range map[string]string{"kudu/demo": "deletionPolicy is Forbid", "crd/kuduclusters.kuduoperator.io": "it is kept"} {
		harness.Eventually(t, "a policy to protect "+object, func() error {
			if err := tryDeleting(object); err == nil || !strings.Contains(err.Error(), refusal) {
				return errors.Join(errors.New("none does"), err)
			}
			return nil
		})
	}

	harness.Run(t, "kubectl", "delete", "--filename", policies)
	harness.Eventually(t, "the policies to go", func() error { return tryDeleting("kudu/demo") })
	running := c.PodRuns()
	c.Kubectl("delete", "kudu/demo", "--wait=false")
	c.WaitForCondition("Stalled", "DeletionForbidden")
	c.RequireNoRestartSince(running)
	c.Patch("deletionPolicy: Retain")
	c.Kubectl("wait", "--for=delete", "--timeout=5m", "kudu/demo")
	claims := c.Claims()
	require.Len(t, claims, 2)
	for name, claim := range claims {
		require.Nil(t, claim.DeletionTimestamp, name)
	}
}
