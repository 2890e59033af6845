//go:build e2e && full

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func TestMastersGrowAndShrinkOneAtATime(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(1))
	id := c.Get().Status.ClusterID

	var writers []*harness.Writer
	for step, count := range []int{3, 5, 3, 1} {
		// A client learns of new masters only as it starts, so it goes by the list of the longer side.
		c.Patch(fmt.Sprintf(`master: {replicas: %d}`, count))
		waitUntil(t, "clients to be told", func() bool { return strings.Count(c.MasterAddresses(), ",")+1 >= count })
		if step == 0 {
			writers = append(writers, c.StartWriter())
		}
		status := c.WaitReady()

		require.Equal(t, id, status.ClusterID)
		require.Equal(t, status.MasterAddresses, c.MasterAddresses())
		members := listed(t, c, "master", "member_type")
		require.Len(t, members, count)
		for pod, kind := range members {
			require.Equal(t, "VOTER", kind, pod)
		}
		require.Len(t, c.Claims(), count+3)
		c.RequireKsckClean()
		c.CreateTable(harness.Table{Name: fmt.Sprint("after-step-", step), Tablets: 2})
	}
	writers[0].RequireEveryAcknowledgedRow()
}

func TestTwoOfFiveMastersAreWipedAndReplaced(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.Masters(5), harness.TServers(1))
	writer := writeSomeRows(c, harness.Table{Name: "single", Tablets: 2})
	old := map[string]string{"demo-master-0": uuidOf(t, c, "demo-master-0"), "demo-master-3": uuidOf(t, c, "demo-master-3")}

	for pod := range old {
		wipe(c, pod)
	}
	for pod, uuid := range old {
		waitRecovered(t, c, pod, uuid)
	}
	writer.RequireEveryAcknowledgedRow()
	c.RequireKsckClean()
}

func TestInterruptedFirstStartRecovers(t *testing.T) {
	t.Parallel()
	namespace := harness.NewNamespace(t)
	// With room for two masters and the tserver's claim, the founders wait for a third that cannot start.
	harness.Run(t, "kubectl", "create", "quota", "pods", "--hard=pods=2", "--namespace", namespace)
	c := harness.CreateCluster(t, harness.InNamespace(namespace), harness.TServers(1))
	require.Contains(t, waitStalled(c, "PodNotCreated"), "exceeded quota")
	require.Contains(t, c.Pods(), "demo-master-0")
	waitUntil(t, "a half-formatted disk", func() bool {
		return harness.Run(t, "find", c.ClaimFolder("data-0-demo-master-0"), "-name", "consensus-meta") != ""
	})

	c.KillServer("demo-master-0")
	waitUntil(t, "the remains to be set aside", func() bool {
		return harness.Run(t, "find", c.ClaimFolder("data-0-demo-master-0"), "-name", "*.set-aside-*") != ""
	})
	c.Kubectl("delete", "quota", "pods")
	// Otherwise the StatefulSets would sit out their back-off.
	c.Kubectl("annotate", "statefulset", "--all", "quota=lifted")
	c.WaitReady()
	c.CreateTable(harness.Table{Name: "events", Tablets: 2})
	c.RequireKsckClean()
}
