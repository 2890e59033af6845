package simulation

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// cache is the operator's copy of Kubernetes, in which each kind lags by itself. The operator
// waits for its own writes to pods, claims and KuduOperations, so these empty their kind.
type cache struct {
	spec       *v1alpha1.KuduClusterSpec
	generation int64
	pods       map[*server]*cluster.Pod
	podsAt     time.Time
	claims     map[*server][]cluster.Claim
	requests   []*v1alpha1.KuduOperation
	sets       map[cluster.GroupID]statefulSet
	services   map[cluster.GroupID]int
	outside    map[string]cluster.Outside
}

func (w *world) refresh(c *cache) {
	lags := func() bool { return w.unlucky(20) }
	if c.spec == nil || !lags() {
		c.spec, c.generation = w.spec, w.generation
	}
	if c.pods == nil || !lags() {
		c.pods, c.podsAt = map[*server]*cluster.Pod{}, w.now
		for _, s := range w.servers {
			if s.pod != nil {
				c.pods[s] = new(s.pod.Pod)
			}
		}
	}
	if c.claims == nil || w.showsGoneClaim(c) || !lags() {
		c.claims = map[*server][]cluster.Claim{}
		for _, s := range w.servers {
			for _, claim := range s.claims {
				c.claims[s] = append(c.claims[s], *claim)
			}
		}
	}
	if c.requests == nil || !lags() {
		c.requests = w.unfinishedRequests()
	}
	if c.sets == nil || !lags() {
		w.refreshRelease(c)
	}
}

// showsGoneClaim is what the operator asks the API server about a deleted claim whose server has a pod.
func (w *world) showsGoneClaim(c *cache) bool {
	return slices.ContainsFunc(w.servers, func(s *server) bool {
		return c.pods[s] != nil && !c.pods[s].Deleting && slices.ContainsFunc(c.claims[s], func(cached claim) bool {
			return cached.Deleting && !slices.ContainsFunc(s.claims, func(live *claim) bool { return live.UID == cached.UID })
		})
	})
}

func (w *world) refreshRelease(c *cache) {
	c.sets, c.services, c.outside = map[cluster.GroupID]statefulSet{}, map[cluster.GroupID]int{}, map[string]cluster.Outside{}
	for _, group := range groups {
		if c.services[group] = w.services[group]; w.sets[group] != nil {
			c.sets[group] = *w.sets[group]
		}
	}
	for _, s := range w.servers {
		if s.outside != nil {
			c.outside[s.name] = *s.outside
		}
	}
}

func (w *world) unfinishedRequests() []*v1alpha1.KuduOperation {
	return filter(w.requests, func(r *v1alpha1.KuduOperation) bool { return !r.Status.Phase.Finished() })
}

func (w *world) snapshot(c *cache) *cluster.Snapshot {
	s := &cluster.Snapshot{
		Now: w.moment(), Name: "demo", Namespace: "db", Created: w.created, Generation: c.generation, Spec: *c.spec, Status: w.status,
		Operations: c.requests, Outside: c.outside, Pools: map[string]*cluster.Group{},
	}
	for _, id := range groups {
		group, record := &cluster.Group{Services: c.services[id], Servers: map[int]cluster.Server{}}, ""
		for _, server := range w.servers {
			if server.group == id && (c.pods[server] != nil || c.claims[server] != nil) {
				group.Servers[server.ordinal] = cluster.Server{Pod: c.pods[server], Claims: c.claims[server]}
				record = cmp.Or(record, group.Servers[server.ordinal].Note(cluster.NotePool))
			}
		}
		set, exists := c.sets[id]
		if exists {
			group.Set = &set.StatefulSet
		}
		if s.IsRemoved(id) {
			if group.Recorded = set.pool; !exists && record != "" {
				w.require(json.Unmarshal([]byte(record), &group.Recorded) == nil, "PoolIsRecorded", "%s", record)
			}
		}
		if id.Pool() == "" {
			*s.Group(id) = *group
		} else if exists || group.Ordinals() > 0 {
			s.Pools[id.Pool()] = group
		}
	}
	return s
}
