//go:build e2e && full

package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

func TestHibernationStopsEveryPodAndKeepsRowsAndAddresses(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t)
	writer := writeSomeRows(c, harness.Table{Name: "events", Replicas: 3, Tablets: 6})
	addresses := func() string {
		return c.Kubectl("get", "services", "--output=custom-columns=:.metadata.name,:.spec.clusterIP")
	}
	before := addresses()

	c.Patch(`hibernated: true`)
	c.WaitForCondition(v1alpha1.ConditionReady, "Hibernated")
	require.Empty(t, c.Pods())
	c.Patch(`hibernated: false`)
	c.WaitReady()

	require.Equal(t, before, addresses())
	writer.RequireEveryAcknowledgedRow()
	requireEvenOver(t, c, 3)
}

func TestPausedClusterReportsChangesNothingAndCanBeDeleted(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, small()...)
	original := c.PodRuns()

	c.Patch(`{paused: true, tserver: {replicas: 2, podAnnotations: {restart: now}}}`)
	c.WaitForCondition(v1alpha1.ConditionReady, "Paused")
	c.CreateTable(harness.Table{Name: "events", Tablets: 5})
	c.WaitForStatus("the new tablets", func(status v1alpha1.KuduClusterStatus) bool { return status.Tablets.Healthy == 5 })
	require.Equal(t, original, c.PodRuns())

	c.Delete(client.PropagationPolicy(metav1.DeletePropagationForeground))
	require.Len(t, c.Claims(), 2)
}

func TestForbiddenDeletionIsRefusedButItsNamespaceCanGo(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, small(harness.Spec(`deletionPolicy: Forbid`))...)

	require.ErrorContains(t, harness.Client(t).Delete(t.Context(), c.Get()), "deletionPolicy")
	require.Nil(t, c.Get().DeletionTimestamp)
	harness.Run(t, "kubectl", "delete", "namespace", c.Namespace, "--timeout=4m")
}
