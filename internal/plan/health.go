package plan

import (
	"cmp"
	"fmt"
	"slices"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// report fills in what status shows besides the plan.
func (v *view) report() {
	v.Trouble = cmp.Or(v.masterTrouble(), v.tserverTrouble(), v.Kudu.Problem, v.tabletTrouble())
	if tablet, found := cluster.First(v.Kudu.Tablets, func(t cluster.Tablet) bool { return t.Health == cluster.Unavailable }); found {
		v.Outage = fmt.Sprintf("Tablet %s of table %q has no leader with a majority", tablet.ID, tablet.TableName)
	} else if v.Kudu.ClusterID == "" || v.foreignCatalog() != nil {
		v.Outage = "No master of this cluster leads"
	}
	v.Imbalance, v.Exposure, v.LostTablets = v.imbalance(), v.exposure(), v.recoverableTablets()
	if !v.Spec.Hibernated {
		v.Stall = cmp.Or(v.Stall, v.diagnose(), v.missingBalancer(), v.missingOutsidePrincipal(), v.missingAPI())
	}
	servers := slices.Concat(v.everyRunning(), v.removedMasters(), filter(v.Existing(cluster.TServerRole), func(s cluster.Server) bool {
		return v.isBeyondCount(s) && s.Retired() != ""
	}))
	for _, server := range servers {
		v.Decision.Servers = append(v.Decision.Servers, v.describeServer(server))
	}
	slices.Sort(v.WantFlags)
}

func (v *view) masterTrouble() string {
	for _, server := range v.running(cluster.MasterRole) {
		if trouble := v.podTrouble(server); trouble != "" {
			return trouble
		}
		if !v.caughtUp(server) {
			return server.Name + " is not a caught-up voter among the masters"
		}
	}
	return ""
}

func (v *view) tserverTrouble() string {
	for _, server := range v.running(cluster.TServerRole) {
		if trouble := v.podTrouble(server); trouble != "" {
			return trouble
		}
		if tserver, _ := v.Kudu.TServerAt(server.Address); !tserver.Live() {
			return server.Name + " is not registered with the leader master, or does not answer"
		}
	}
	return ""
}

func (v *view) podTrouble(server cluster.Server) string {
	switch pod := server.Pod; {
	case pod == nil:
		return server.Name + " has no pod"
	case pod.Deleting:
		return server.Name + " is stopping"
	case v.isSuspended(server):
		return server.Name + " is suspended"
	case pod.Fault != nil:
		return fmt.Sprintf("%s is not running: %s", server.Name, cmp.Or(pod.Fault.Message, pod.Fault.Reason))
	case !pod.Up:
		return server.Name + " is starting, or fails its readiness probe"
	case !v.answers(server):
		return server.Name + " has not answered the operator"
	case !pod.Ready():
		return server.Name + " is catching up"
	}
	return ""
}

func (v *view) tabletTrouble() string {
	unhealthy := filter(v.Kudu.Tablets, func(t cluster.Tablet) bool { return t.Health != cluster.Healthy })
	if len(unhealthy) == 0 {
		return ""
	}
	trouble := fmt.Sprintf("%d tablets lack a replica or a leader, such as %s of table %q", len(unhealthy), unhealthy[0].ID, unhealthy[0].TableName)
	for _, member := range unhealthy[0].Members {
		if tserver, _ := v.Kudu.TServer(member.UUID); tserver.Problem != "" {
			return fmt.Sprintf("%s. Kudu replaces the replicas of %s once it has been down for five minutes, if another tserver can take them", trouble, v.nameOf(member.UUID))
		}
	}
	return trouble
}

func (v *view) describeServer(server cluster.Server) v1alpha1.ServerStatus {
	status := v1alpha1.ServerStatus{Name: server.Name, State: "Running", Message: v.podTrouble(server)}
	if master, answers := v.Kudu.MasterAt(server.Address); answers {
		status.UUID, status.Role = master.UUID, master.Role
	}
	if tserver, answers := v.Kudu.TServerAt(server.Address); answers {
		status.UUID, status.Replicas, status.Leaders, status.Bytes = tserver.UUID, new(int32(tserver.Replicas)), new(int32(tserver.Leaders)), &tserver.Bytes
		status.Location = tserver.Location
	}
	switch {
	case server.Retired() == cluster.RetiredUnseen:
		status.State, status.Message = "Retired", "It was down when it was scaled away, so its claims are kept"
	case server.Retired() != "":
		status.State, status.Message = "Retired", ""
	case v.isSuspended(server):
		status.State = "Suspended"
	case status.UUID == "" || !server.Pod.Serves():
		status.State = "Down"
		status.UUID = v.identity(server)
	case !server.Pod.Ready():
		status.State = "CatchingUp"
	case server.Note(cluster.NoteMaintenance) != "":
		status.State = "Draining"
	}
	if why := stranded(server); why != "" && status.State != "Retired" {
		status.Message = "Its pod cannot be scheduled again, because " + why
	} else if status.Message == "" && v.waitsForRestart(server) {
		status.Message = "A newer chart changes its pod at the next restart"
	}
	return status
}
