package release

import (
	"k8s.io/apimachinery/pkg/runtime"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// addPools holds each pool's counts and each tserver's location, and puts a removed pool back while it is drained.
func addPools(tserver, operator map[string]any, held cluster.Held) {
	counts, locations := map[string]any{}, map[string]any{}
	pools, _ := tserver["pools"].(map[string]any)
	if pools == nil {
		pools = map[string]any{}
	}
	for name, pool := range held.Pools {
		counts[name] = map[string]any{"tservers": pool.TServers, "services": pool.Services}
		if pool.Removed != nil {
			// It was read from JSON, so it converts.
			pools[name], _ = runtime.DefaultUnstructuredConverter.ToUnstructured(pool.Removed)
		}
	}
	for name, location := range held.Locations {
		locations[name] = location
	}
	tserver["pools"], operator["pools"], operator["locations"] = pools, counts, locations
}
