package simulation

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

func (w *world) isReady() bool {
	return w.status.ObservedGeneration == w.generation && meta.IsStatusConditionTrue(w.status.Conditions, v1alpha1.ConditionReady)
}

// unsettled says what keeps the model from being as the spec asks, or is empty.
func (w *world) unsettled() string {
	if !w.isReady() || len(w.unfinishedRequests()) > 0 {
		return fmt.Sprintf("%d requests wait, and Ready is %+v", len(w.unfinishedRequests()), meta.FindStatusCondition(w.status.Conditions, v1alpha1.ConditionReady))
	}
	for _, s := range w.servers {
		if why := w.unsettledServer(s); why != "" {
			return s.name + " " + why
		}
	}
	for _, k := range w.instances {
		if k.maintenance || k.quiescing {
			return fmt.Sprintf("%s, as %s, is left in maintenance mode or quiesced", k.server.name, k.uuid)
		}
	}
	w.catalog.factor = int(w.spec.Master.Replicas)
	defer func() { w.catalog.factor = 0 }()
	for _, r := range w.rafts() {
		if len(r.members) != r.factor || r.voters(func(m *member) bool { return m.sound() && !m.leaving }) != r.factor {
			return r.name + " lacks a replica, or is left in the middle of a move"
		}
	}
	return ""
}

func (w *world) unsettledServer(s *server) string {
	switch wanted := s.ordinal < w.wanted(s.group); {
	case !wanted && (s.pod != nil || len(s.claims) > 0 && s.claims[0].Notes[cluster.NoteRetired] != cluster.RetiredUnseen):
		return "is left over"
	case !wanted:
	case !s.runs() || s.doomed():
		return "does not run on disks that stay"
	case s.kudu.version != w.spec.Image.Tag || s.pod.Started.Template != w.files.rendered[s.group].Template:
		return "runs an old pod"
	case !w.hasWantedFlags(s.kudu):
		return "runs with old flags"
	case !s.isMaster() && s.kudu.masters < int(w.spec.Master.Replicas):
		return "does not report to every master"
	case s.outside != nil && s.kudu.flags[advertisedFlag] != s.outside.Assigned.Host:
		return "lacks its outside address"
	}
	return ""
}

func (w *world) hasWantedFlags(k *instance) bool {
	return !slices.ContainsFunc([]string{liveFlag, startFlag, replicasFlag}, func(name string) bool {
		return k.flags[name] != w.files.rendered[k.server.group].Flags[name]
	})
}
