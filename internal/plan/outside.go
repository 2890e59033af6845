package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// Kudu reads its outside address only when it starts, and a server that holds data starts without one rather
// than wait. So each server is asked what it has.
const (
	flagListening  = "rpc_proxied_addresses"
	flagAdvertised = "rpc_proxy_advertised_addresses"
	flagMasters    = "master_rpc_proxy_advertised_addresses"
)

// Clouds take a few minutes to make a load balancer.
const balancerPatience = 5 * time.Minute

func (v *view) assigned() map[string]cluster.Assigned {
	assigned := map[string]cluster.Assigned{}
	for name, outside := range v.Outside {
		assigned[name] = outside.Assigned
	}
	return assigned
}

func (v *view) lacksOutsideAddress(server cluster.Server) bool {
	outside := v.Outside[server.Name]
	return outside.Address == "" || v.Spec.External.Type == v1alpha1.ExternalLoadBalancer && outside.Assigned.Host == ""
}

// outdatedOutside says why a server must restart for outside clients, or is empty. It waits for every
// address, so that no server restarts twice, and none for a cluster that cannot be exposed.
func (v *view) outdatedOutside(server cluster.Server) string {
	if !v.Spec.External.Enabled() || !server.Pod.Up || !v.Kudu.ReadAt.After(server.Pod.Since) {
		return ""
	}
	why, wanted, flags := "", v.Outside[server.Name], v.flagsOf(server)
	switch advertised, known := flags[flagAdvertised]; {
	case !known:
	case advertised.Value != wanted.Address || flags[flagListening].Value != fmt.Sprintf("0.0.0.0:%d", wanted.Port):
		why = "its outside address is now " + wanted.Address
	// A client fails if a master names more of them than it knows.
	case strings.Count(flags[flagMasters].Value, ",") >= v.held.PublishedMasters:
		why = "outside clients are now told of fewer masters"
	}
	if why == "" || slices.ContainsFunc(v.everyRunning(), v.lacksOutsideAddress) {
		return ""
	}
	return why
}

// publishOutside asks the servers for their addresses, and makes a waiting pod see its own at once.
func (v *view) publishOutside() {
	if !v.Spec.External.Enabled() || v.Spec.Hibernated {
		return
	}
	v.WantFlags = append(v.WantFlags, flagListening, flagAdvertised, flagMasters)
	if !slices.Contains(v.AskedFlags, flagAdvertised) || slices.ContainsFunc(v.everyRunning(), v.lacksOutsideAddress) {
		v.Unsettled = "Giving the servers their outside addresses"
	}
	task := Task{Name: "RefreshOutsideAddresses"}
	for _, server := range v.everyRunning() {
		if server.Pod == nil || server.Pod.Deleting || server.Pod.Up || v.Outside[server.Name].Address == "" {
			continue
		}
		note := v.Outside[server.Name].Address
		if server.Role == cluster.MasterRole {
			note = v.outsideMasters()
		}
		if note != v.Outside[server.Name].Noted {
			task.Actions = append(task.Actions, NotePod{server, cluster.PodOutside, note})
		}
	}
	v.schedule(task)
}

func (v *view) outsideMasters() string {
	var addresses []string
	for _, server := range v.running(cluster.MasterRole) {
		addresses = append(addresses, v.Outside[server.Name].Address)
	}
	return strings.Join(addresses, ",")
}

// missingBalancer holds up nothing but the servers that wait for it.
func (v *view) missingBalancer() *Stall {
	if v.Spec.External.Type != v1alpha1.ExternalLoadBalancer || v.Rendered == nil {
		return nil
	}
	server, found := cluster.First(v.everyRunning(), func(s cluster.Server) bool {
		outside, exists := v.Outside[s.Name]
		return exists && outside.Assigned.Host == ""
	})
	if !found {
		return nil
	}
	stall := stalled("NoLoadBalancer", "Service %s%s has no IPv4 address or host name from a load balancer yet. If this goes on, see its events, "+
		"or set spec.external.type to NodePort or None.", server.Name, cluster.OutsideSuffix)
	stall.Passes = v.Now.Sub(v.Outside[server.Name].Created) < balancerPatience
	return stall
}
