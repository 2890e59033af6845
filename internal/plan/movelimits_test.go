package plan

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

func TestTheMoverGetsTheSpecsLimits(t *testing.T) {
	f := settled(t, 3, 4)
	f.addTablet("events", gib, 0, 1, 2)
	f.addTablet("events", gib, 0, 1, 2)
	f.Status.EvenOutPending = true
	f.Spec.Rebalance.MoveLimits = v1alpha1.MoveLimits{
		MaxMovesPerServer: 2, MaxBytesPerServer: new(resource.MustParse("3Gi")), MaxBytesPerSecond: new(resource.MustParse("50M")),
	}
	require.Equal(t, cluster.MoveLimits{Count: 2, Bytes: 3 * gib, BytesPerSecond: 50_000_000}, f.decide().Run.Limits)
}
