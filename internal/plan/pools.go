package plan

import "kuduoperator.io/kudu-operator/internal/cluster"

func (v *view) holdPools() map[string]cluster.HeldPool {
	pools := map[string]cluster.HeldPool{}
	for _, id := range v.Groups(cluster.TServerRole) {
		if id.Pool() != "" {
			pools[id.Pool()] = v.holdTServers(id)
		}
	}
	return pools
}
