package backup

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/jobs"
)

const (
	keptRuns = 10
	keptJobs = 3
	// waitPeriod is how often a run that is due looks at what holds it up.
	waitPeriod = 5 * time.Second
)

// World is what a decision rests on.
type World struct {
	Now time.Time
	// Cluster is nil if there is none of that name.
	Cluster *v1alpha1.KuduCluster
	// Jobs and Pods are those of every backup and restore in the namespace.
	Jobs []batchv1.Job
	Pods []corev1.Pod
	// Backups are all KuduBackups of the namespace.
	Backups []v1alpha1.KuduBackup
}

// Decision is what to do next.
type Decision struct {
	// Start is the run whose Job is to be created. The status learns of it from that Job, so none runs twice.
	Start  *v1alpha1.SparkRun
	Delete []*batchv1.Job
	// Ended is the run that has just ended.
	Ended *v1alpha1.SparkRun
	// Wake is when to decide again even if nothing has changed, or zero.
	Wake time.Time
}

// Decide brings the task's status up to date, and says what to do.
func (t *Task) Decide(w World) Decision {
	d, retentionNote := t.follow(w), t.shareRetention(w.Backups)
	last, next := t.latest(), t.nextTime()
	due := t.due(w.Now) && !t.suspend
	switch {
	case last.State == v1alpha1.OperationRunning:
		t.report(v1alpha1.OperationRunning, "Running", last.Message)
	case t.Invalid != nil:
		t.Refuse(t.Invalid)
	case due && t.obstacle(w) != "":
		t.report(v1alpha1.OperationPending, "Waiting", t.obstacle(w))
		d.Wake = w.Now.Add(waitPeriod)
	case due:
		t.report(v1alpha1.OperationPending, "Starting", "Creating the Job")
		// Only the latest run is followed, so the end of this one must be on record first. Writing it starts the next round.
		if d.Ended == nil {
			d.Start = t.newRun(last.Number+1, w.Now)
		}
	case last.Number == 0:
		t.report(v1alpha1.OperationPending, "Suspended", "spec.suspend is set")
	default:
		t.report(last.State, string(last.State), last.Message+retentionNote)
		d.Wake = next
	}
	if backup, isBackup := t.Owner.(*v1alpha1.KuduBackup); isBackup {
		t.summarize(&backup.Status, next)
	}
	return d
}

// follow records what has become of the task's Jobs.
func (t *Task) follow(w World) (d Decision) {
	var current *batchv1.Job
	for i := range w.Jobs {
		if run := t.runOf(&w.Jobs[i]); run.Number > t.latest().Number {
			t.Status.Runs = slices.Insert(t.Status.Runs[:min(len(t.Status.Runs), keptRuns-1)], 0, run)
		}
	}
	for i := range w.Jobs {
		job := &w.Jobs[i]
		if number := t.runOf(job).Number; number > 0 && number == t.latest().Number {
			current = job
		} else if number > 0 && number <= t.latest().Number-keptJobs && job.DeletionTimestamp == nil {
			d.Delete = append(d.Delete, job)
		}
	}
	if t.latest().State != v1alpha1.OperationRunning {
		return d
	}
	run := &t.Status.Runs[0]
	working := updateRun(run, current, w.Pods, w.Now)
	if run.State != v1alpha1.OperationRunning {
		d.Ended = run
	} else if !working && run.Generation != t.Owner.GetGeneration() && current.DeletionTimestamp == nil {
		// A pod that cannot start, for a wrong image or claim, would hold up the mended spec for ever.
		d.Delete = append(d.Delete, current)
	}
	return d
}

func (t *Task) latest() v1alpha1.SparkRun {
	if len(t.Status.Runs) == 0 {
		return v1alpha1.SparkRun{}
	}
	return t.Status.Runs[0]
}

// nextTime counts from the latest start, so that all the times missed during an outage make one run.
func (t *Task) nextTime() time.Time {
	if t.schedule == nil || t.Invalid != nil || t.suspend || t.latest().Number == 0 {
		return time.Time{}
	}
	return t.schedule.Next(t.latest().StartTime.UTC())
}

func (t *Task) due(now time.Time) bool {
	last, next := t.latest(), t.nextTime()
	if t.request.Action == actionRestore && last.State == v1alpha1.OperationSucceeded {
		return false
	}
	request := t.Owner.GetAnnotations()[v1alpha1.AnnotationRunAgain]
	return last.Number == 0 ||
		request != "" && request != last.Request ||
		last.Generation != t.Owner.GetGeneration() && (last.State == v1alpha1.OperationFailed || last.Location != location(t.storage)) ||
		!next.IsZero() && !now.Before(next)
}

// obstacle says why a run that is due cannot start.
func (t *Task) obstacle(w World) string {
	if w.Cluster == nil {
		return fmt.Sprintf("There is no KuduCluster %q in this namespace", t.Cluster)
	}
	// Tables can be read while a server is down, but not always created.
	needed := map[string]string{actionBackup: v1alpha1.ConditionAvailable, actionRestore: v1alpha1.ConditionReady}[t.request.Action]
	if !meta.IsStatusConditionTrue(w.Cluster.Status.Conditions, needed) {
		return cmp.Or(t.Waiting, fmt.Sprintf("KuduCluster %q is not %s", t.Cluster, needed))
	}
	for _, job := range w.Jobs {
		// Two backups would fork a chain, and retention could delete what a restore reads.
		writes := t.request.Action == actionBackup || job.Labels[LabelAction] == actionBackup
		if other := recordOf(&job); writes && other.Location == location(t.storage) && !jobs.Read(&job, nil, ContainerName).Phase.Finished() {
			return cmp.Or(t.Waiting, fmt.Sprintf("Job %q is using %s", job.Name, other.Location))
		}
	}
	return t.Waiting
}

func (t *Task) newRun(number int32, now time.Time) *v1alpha1.SparkRun {
	return &v1alpha1.SparkRun{
		Number: number, Job: fmt.Sprintf("%s-%.5s-%d", t.Owner.GetName(), t.Owner.GetUID(), number),
		Location: location(t.storage), Generation: t.Owner.GetGeneration(), Request: t.Owner.GetAnnotations()[v1alpha1.AnnotationRunAgain],
		State: v1alpha1.OperationRunning, StartTime: metav1.NewTime(now),
	}
}
