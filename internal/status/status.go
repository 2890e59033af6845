// Package status turns a decision into a KuduCluster's status, events and metrics.
package status

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/plan"
)

// The last words of a thousand servers that crash would be more than etcd stores in one object.
const allServerMessages = 256 << 10

// Next returns the status to write, and whether it differs enough from the last to be worth a write.
// backups are those of the namespace, and receipt is the Helm release's, if it has one.
func Next(s *cluster.Snapshot, held cluster.Held, decision plan.Decision, backups []v1alpha1.KuduBackup, receipt *v1alpha1.ReleaseReceipt) (v1alpha1.KuduClusterStatus, bool) {
	next := *s.Status.DeepCopy()
	next.ObservedGeneration = s.Generation
	next.Selector = labels.Set{cluster.LabelName: cluster.AppName, cluster.LabelInstance: s.Name, cluster.LabelComponent: string(cluster.TServerRole), cluster.LabelPool: cluster.BasePool}.String()
	next.SettledTServers, next.EvenOutPending = int32(decision.SettledTServers), decision.EvenOutPending
	next.Servers, next.LastBackup, next.Release = slices.Clone(decision.Servers), lastBackup(s, backups), receipt
	for i, server := range next.Servers {
		next.Servers[i].Message = shorten(server.Message, min(longestMessage, allServerMessages/len(next.Servers)))
	}
	// An operation that is paused or refused midway is still the one to go on with.
	if s.Rendered != nil {
		var addresses []string
		for _, master := range s.Servers(cluster.MasterGroup, held.PublishedMasters) {
			addresses = append(addresses, master.Address)
		}
		next.MasterAddresses, next.Plan = strings.Join(addresses, ","), decision.Plan
	}
	if run := next.Rebalancer; decision.RebalancerRun != nil {
		next.Rebalancer = decision.RebalancerRun
	} else if run != nil && run.State == v1alpha1.OperationRunning && s.Rendered != nil {
		run.State = v1alpha1.OperationCancelled
	}
	countServers(s, &next)
	if s.Kudu.ClusterID != "" && (decision.Stall == nil || decision.Stall.Reason != plan.ReasonWrongClusterID) {
		next.ClusterID = s.Kudu.ClusterID
	}
	next.Tablets, next.LostTablets = countTablets(s.Kudu), decision.LostTablets
	setConditions(s, decision, &next)
	return next, differs(s.Status, next)
}

// lastBackup outlives its KuduBackup, as the data does.
func lastBackup(s *cluster.Snapshot, backups []v1alpha1.KuduBackup) *v1alpha1.LastBackup {
	last := s.Status.LastBackup
	for _, backup := range backups {
		run := backup.Status.LastSuccess
		// An earlier cluster of this name may have held other data.
		if backup.Spec.Cluster != s.Name || run == nil || run.CoveredUntil().Time.Before(s.Created) {
			continue
		}
		if last == nil || last.PointInTime.Before(run.CoveredUntil()) {
			last = &v1alpha1.LastBackup{Name: backup.Name, PointInTime: *run.CoveredUntil()}
		}
	}
	return last
}

func countServers(s *cluster.Snapshot, next *v1alpha1.KuduClusterStatus) {
	next.ReadyMasters, next.TServers, next.ReadyTServers = 0, 0, 0
	next.BaseTServers, next.WantedTServers = 0, 0
	for _, id := range s.Groups(cluster.TServerRole) {
		next.WantedTServers += int32(s.Wanted(id))
	}
	var versions []string
	for _, server := range s.Existing(cluster.Roles...) {
		if server.Role == cluster.TServerRole && server.Pod != nil {
			next.TServers++
		}
		if server.Group == cluster.BaseGroup && server.Pod != nil {
			next.BaseTServers++
		}
		if master, answers := s.Kudu.MasterAt(server.Address); answers {
			next.ReadyMasters++
			versions = append(versions, master.Version)
		}
		if tserver, _ := s.Kudu.TServerAt(server.Address); tserver.Live() {
			next.ReadyTServers++
			versions = append(versions, tserver.Version)
		}
	}
	if slices.Sort(versions); len(versions) > 0 {
		next.Version = strings.Join(slices.Compact(versions), ",")
	}
}

func countTablets(reading cluster.Kudu) *v1alpha1.TabletCounts {
	if reading.ClusterID == "" {
		return nil
	}
	counts := map[cluster.TabletHealth]int32{}
	for _, tablet := range reading.Tablets {
		counts[tablet.Health]++
	}
	return &v1alpha1.TabletCounts{Healthy: counts[cluster.Healthy], UnderReplicated: counts[cluster.UnderReplicated], Unavailable: counts[cluster.Unavailable]}
}

// differs overlooks small changes of size, which never stop under writes.
func differs(last, next v1alpha1.KuduClusterStatus) bool {
	next = *next.DeepCopy()
	// Someone else's harmless edit of an object is worth no write. It costs the next operator one full pass.
	if last.Release != nil && next.Release != nil {
		next.Release.Objects = last.Release.Objects
	}
	for i := range min(len(last.Servers), len(next.Servers)) {
		if before, now := last.Servers[i].Bytes, next.Servers[i].Bytes; before != nil && now != nil && max(*before-*now, *now-*before) < *before/20 {
			next.Servers[i].Bytes = before
		}
	}
	return !equality.Semantic.DeepEqual(last, next)
}
