package cluster

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/resource"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// MoveLimits bound what one server sends, and apart from that what it receives.
type MoveLimits struct {
	// Count and Bytes bound the copies in flight. A server with none may take one of any size.
	Count int
	Bytes int64
	// BytesPerSecond spaces the copies out, unless it is zero.
	BytesPerSecond int64
}

// LimitsOf reads a spec's limits. Those left out are the CRD's defaults.
func LimitsOf(spec v1alpha1.Rebalance) MoveLimits {
	return MoveLimits{
		Count:          int(cmp.Or(spec.MaxMovesPerServer, 64)),
		Bytes:          cmp.Or(spec.MaxBytesPerServer, new(resource.MustParse("10Gi"))).Value(),
		BytesPerSecond: cmp.Or(spec.MaxBytesPerSecond, &resource.Quantity{}).Value(),
	}
}
