package plan

import "kuduoperator.io/kudu-operator/internal/cluster"

// adopted stands in for the digest of a pod's template until its first restart under the operator.
const adopted = "adopted"

// StampPods records on the pods of a release that is being adopted what they run, so that none counts as outdated.
func StampPods(s *cluster.Snapshot, running cluster.Rendered) Task {
	task := Task{Name: "StampPods"}
	for _, server := range s.Existing(cluster.Roles...) {
		if start := running[server.Group]; server.Pod != nil {
			// They lack the readiness gate until their next restart.
			start.Template = adopted
			task.Actions = append(task.Actions, NotePod{server, cluster.PodStart, toJSON(start)})
		}
	}
	return task
}
