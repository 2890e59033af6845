//go:build e2e && full

package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

func TestBrokenClustersHoldUpNoOther(t *testing.T) {
	t.Parallel()
	sound := harness.NewCluster(t, small()...)
	beside := func(name, spec string) *harness.Cluster {
		return harness.CreateCluster(t, small(harness.InNamespace(sound.Namespace), harness.Named(name), harness.Spec(spec))...)
	}
	// They outnumber the operator's workers and its turns to render.
	var broken []*harness.Cluster
	for i := range 3 {
		broken = append(broken,
			beside(fmt.Sprint("flag", i), "flags: {flagfile: more}"),
			beside(fmt.Sprint("patch", i), "patches: [{target: {kind: Service}, patch: 'a: ['}]"),
			beside(fmt.Sprint("number", i), `patches: [{target: {kind: StatefulSet}, patch: "spec: {template: {spec: {overhead: {cpu: '1e-999999999'}}}}"}]`))
	}
	silent := beside("silent", "{}")
	silent.WaitReady()
	silent.FreezeServer("silent-master-0")
	for _, c := range broken {
		waitStalled(c, "ReleaseFailed")
	}
	silent.WaitForCondition(v1alpha1.ConditionAvailable, "Unavailable")

	sound.Scale(2)
	sound.WaitReady()
	require.Len(t, sound.Ksck().TServers, 2)
	require.ErrorContains(t, sound.TryPatch("tserver: {resources: {limits: {cpu: '1e1.5'}}}"), "should match")
	require.ErrorContains(t, sound.TryPatch("tserver: {pools: {more: {replicas: 999}}}"), "1000 tablet servers in all")
}
