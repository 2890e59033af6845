package plan

import (
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
)

// scaleIn retires the tservers above the wanted count. Each step can be
// reversed until RetireClaims.
var scaleIn = operation{
	name:    "ScaleIn",
	wanted:  func(v *view) bool { return len(v.departing()) > 0 || len(v.unfinishedRetirements()) > 0 },
	refusal: (*view).scaleInRefusal,
	steps:   always(enterMaintenance, moveReplicasOff, retireClaims, stopServers, unregister, deleteClaims, startServers, evenOutReplicas, evenOutLeaders),
}

// A departing server that is only restarting gets this long to come back and be proven empty.
const restartGrace = time.Minute

const (
	reasonTooFewTServers = "TooFewTServers"
	reasonNotEnoughRoom  = "NotEnoughRoom"
)

func (v *view) scaleInRefusal() *Stall {
	if len(v.toDrain()) == 0 {
		return nil
	}
	if tablet, found := cluster.First(v.Kudu.Tablets, func(t cluster.Tablet) bool { return t.ReplicationFactor > v.wanted }); found {
		return stalled(reasonTooFewTServers, "Cannot go down to %d tservers: table %q has %d replicas. %s, or lower the table's replication factor.",
			v.wanted, tablet.TableName, tablet.ReplicationFactor, v.raiseReplicas(tablet.ReplicationFactor))
	}
	if v.Mover != nil || v.awaitArrivals() != nil {
		return nil
	}
	if v.Kudu.Problem != "" || v.Kudu.ReadAt.IsZero() {
		last := meta.FindStatusCondition(v.Status.Conditions, v1alpha1.ConditionStalled)
		if last != nil && last.ObservedGeneration == v.Generation && (last.Reason == reasonTooFewTServers || last.Reason == reasonNotEnoughRoom) {
			return &Stall{Reason: last.Reason, Message: last.Message}
		}
		return nil
	}
	_, err := placement.Drain(v.layout(v.departing()))
	if noRoom, ok := errors.AsType[*placement.NoRoomError](err); ok {
		return stalled(reasonNotEnoughRoom, "Cannot go down to %d tservers: %s of replicas must move, and do not fit on the remaining disks, which can take %s before they are %d%% full. "+
			"Raise replicas or storage.size, of spec.tserver or of a pool that stays, or delete data.", v.wanted, bytesText(noRoom.Needed), bytesText(max(0, noRoom.Room)), fullPercent)
	}
	return nil
}

var enterMaintenance = step{"EnterMaintenance", func(v *view) *turn {
	if len(v.toDrain()) == 0 {
		return nil
	}
	// Once begun, an unreadable cluster says nothing against it; later steps wait.
	if now := v.snapshotIsComplete(); now != nil && v.lastStep("ScaleIn", "EnterMaintenance").State != v1alpha1.StepDone {
		return now
	}
	if now := v.awaitArrivals(); now != nil {
		return now
	}
	v.EvenOutPending = true
	return v.enterMaintenance(v.departing())
}}

var moveReplicasOff = step{"MoveReplicasOff", func(v *view) *turn {
	departing := v.toDrain()
	if len(departing) == 0 {
		return nil
	}
	if now := v.snapshotIsComplete(); now != nil {
		return now
	}
	if !slices.ContainsFunc(departing, func(s cluster.Server) bool { return v.namedNowhere(s) != nil }) {
		return nil
	}
	if now := v.tabletsAreHealthy(); now != nil {
		return now
	}
	// Planning the final placement now saves moving a replica twice.
	planner := placement.Drain
	if v.evensOut() && !v.usesKudusRebalancer() {
		planner = placement.Rebalance
	}
	moves, err := planner(v.layout(departing))
	if err != nil {
		return waiting("Waiting for the remaining tservers to be up and out of maintenance mode: %v", err)
	}
	return v.moving(moves)
}}

var retireClaims = step{"RetireClaims", func(v *view) *turn {
	var actions []Action
	// From the top down, so that an interruption leaves no gap in the ordinals.
	for _, server := range slices.Backward(v.toDrain()) {
		mark := cluster.RetiredEmpty
		switch now := v.serverIsEmpty(server); {
		case now == nil:
		case v.answers(server) || v.namedNowhere(server) != nil:
			return now
		case !slices.ContainsFunc(server.Claims, func(c cluster.Claim) bool { return c.Bound }):
		case v.downFor(server) >= restartGrace || server.Pod == nil && v.Group(server.Group).Set != nil && v.Group(server.Group).Set.Problem != "":
			mark = cluster.RetiredUnseen
		default:
			return now
		}
		if len(server.Claims) == 0 {
			return waiting("Waiting for the claims of %s", server.Name)
		}
		actions = append(actions, noteClaims(server, cluster.NoteRetired, mark)...)
	}
	return doing("Marking the claims of empty servers as retired", actions)
}}

var stopServers = step{"StopServers", func(v *view) *turn { return v.awaitStop(cluster.TServerRole, v.counts) }}

var unregister = step{"Unregister", func(v *view) *turn {
	retired := v.unfinishedRetirements()
	if len(retired) == 0 {
		return nil
	}
	var actions []Action
	for _, server := range retired {
		if now := v.namedNowhere(server); now != nil {
			return now
		}
		for _, tserver := range v.Kudu.TServers {
			if tserver.Address == server.Address {
				actions = append(actions, v.forget(tserver)...)
			}
		}
		actions = append(actions, v.leaveMaintenance(server)...)
	}
	return doing("Unregistering the stopped servers", actions)
}}

var deleteClaims = step{"DeleteClaims", func(v *view) *turn {
	retired := filter(v.unfinishedRetirements(), func(s cluster.Server) bool { return s.Retired() == cluster.RetiredEmpty })
	return v.deleteRetiredClaims(retired)
}}
