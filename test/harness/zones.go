package harness

import (
	"strings"

	"github.com/stretchr/testify/require"
)

// Locations returns what the leader master has as each tserver's location, by pod.
func (k *Kudu) Locations() map[string]string {
	k.t.Helper()
	locations := map[string]string{}
	for row := range strings.FieldsSeq(k.CLI("tserver", "list", "--format=csv", "--columns=rpc-addresses,location")) {
		pod, _, _ := strings.Cut(row, ".")
		_, locations[pod], _ = strings.Cut(row, ",")
	}
	return locations
}

// RequireSpreadOverZones requires that Kudu's rebalancer sees several locations, and neither finds a violation nor moves anything.
func (k *Kudu) RequireSpreadOverZones() {
	k.t.Helper()
	k.RequireKsckClean()
	report := k.CLI("cluster", "rebalance", "--report_only")
	require.Contains(k.t, report, "Locations load summary")
	require.Contains(k.t, report, "Placement policy violations:\n  none")
	k.RequireRebalancerMovesNothing()
}

// StopZone kills every server on a node, which is a zone, and keeps their pods from coming back until restore is called.
// It leaves the node to other tests.
func (k *Kudu) StopZone(node string) (stopped []string, restore func()) {
	k.t.Helper()
	k.Kubectl("create", "quota", "outage", "--hard=pods=0")
	for name, pod := range k.Pods() {
		if pod.Spec.NodeName == node {
			stopped = append(stopped, name)
			killContainers(k.t, pod)
		}
	}
	k.Kubectl(append([]string{"delete", "pods", "--now"}, stopped...)...)
	return stopped, func() { k.Kubectl("delete", "quota", "outage") }
}
