//go:build e2e

package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

const (
	installing = "Install and wait"
	upgrading  = "Change a Service and wait"

	serviceChange = "tserver: {ui: {annotations: {team: storage}}}"
)

// TestInterfaces has no rival to alternate with, so each case runs once.
func TestInterfaces(t *testing.T) {
	harness.RunOperatorOutside(t)
	for _, size := range []clusterSize{{1, 3}, {3, 9}} {
		for _, way := range []struct {
			name string
			run  func(*testing.T, clusterSize) figures
		}{{"Helm alone", timeHelm}, {"operator outside", timeOperator}} {
			t.Run(fmt.Sprint(way.name, " ", size), func(t *testing.T) {
				measured := way.run(t, size)
				for _, work := range []string{installing, upgrading} {
					report(t, row{work: fmt.Sprintf("%s: %s, %v", work, way.name, size), unit: "seconds, one run", ours: series{measured[work]}})
				}
			})
		}
	}
}

func timeHelm(t *testing.T, size clusterSize) figures {
	chart := harness.NewChart(t, harness.Helm3, size.options()...)
	defer removeServers(t, chart.Kudu)
	measured := figures{}
	measured.time(installing, func() { require.NoError(t, chart.Release("install")) })
	measured.time(upgrading, func() { require.NoError(t, chart.Release("upgrade", "--set=tserver.ui.annotations.team=storage")) })
	chart.RequireKsckClean()
	return measured
}

func timeOperator(t *testing.T, size clusterSize) figures {
	var c *harness.Cluster
	measured := figures{}
	measured.time(installing, func() { c = harness.NewCluster(t, size.options()...) })
	defer removeServers(t, c.Kudu)
	measured.time(upgrading, func() {
		c.Patch(serviceChange)
		c.WaitReady()
	})
	c.RequireKsckClean()
	return measured
}

func (f figures) time(unit string, work func()) {
	start := time.Now()
	work()
	f[unit] = time.Since(start).Seconds()
}
