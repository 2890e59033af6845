package harness

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// history holds every status that a KuduCluster has had, so that no short step is missed.
type history struct {
	mutex    sync.Mutex
	statuses []v1alpha1.KuduClusterStatus
}

// recordHistory also logs each change of the plan.
func recordHistory(k *Kudu, created client.Object) *history {
	h, start, logged := &history{}, time.Now(), ""
	record := func(cluster *v1alpha1.KuduCluster) {
		if cluster.UID != created.GetUID() {
			return
		}
		h.mutex.Lock()
		h.statuses = append(h.statuses, cluster.Status)
		h.mutex.Unlock()
		if line := summary(cluster.Status); line != logged {
			k.t.Logf("%4.0fs %s: %s", time.Since(start).Seconds(), k.Name, line)
			logged = line
		}
	}
	var clusters v1alpha1.KuduClusterList
	changes := Watch(k.t.Context(), k.t, k.Namespace, &clusters)
	for _, cluster := range clusters.Items {
		record(&cluster)
	}
	var recorder sync.WaitGroup
	k.t.Cleanup(recorder.Wait)
	recorder.Go(func() {
		for event := range changes.ResultChan() {
			if cluster, ok := event.Object.(*v1alpha1.KuduCluster); ok {
				record(cluster)
			}
		}
	})
	return h
}

func summary(status v1alpha1.KuduClusterStatus) string {
	if stalled := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionStalled); stalled != nil &&
		stalled.Status == metav1.ConditionTrue {
		return fmt.Sprintf("stalled (%s): %s", stalled.Reason, stalled.Message)
	}
	if status.Plan != nil {
		return status.Plan.Summary
	}
	if ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady); ready != nil {
		return fmt.Sprintf("Ready is %s (%s): %s", ready.Status, ready.Reason, ready.Message)
	}
	return "no status yet"
}

// Statuses returns every status so far that describes the current spec, oldest first.
func (c *Cluster) Statuses() []v1alpha1.KuduClusterStatus {
	c.t.Helper()
	generation := c.Get().Generation
	c.history.mutex.Lock()
	defer c.history.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(c.history.statuses), func(status v1alpha1.KuduClusterStatus) bool {
		return status.ObservedGeneration != generation
	})
}

// WaitForStep waits until a plan for the current spec has reached the step, which may be over by then.
func (c *Cluster) WaitForStep(name string) {
	c.t.Helper()
	reached := func(step v1alpha1.Step) bool { return step.Name == name && step.State != v1alpha1.StepPending }
	Eventually(c.t, "the step "+name, func() error {
		for _, status := range c.Statuses() {
			if status.Plan != nil && slices.ContainsFunc(status.Plan.Steps, reached) {
				return nil
			}
		}
		return fmt.Errorf("status: %s", summary(c.Get().Status))
	})
}

// WaitForStatus waits until the status describes the current spec and satisfies holds.
func (c *Cluster) WaitForStatus(what string, holds func(v1alpha1.KuduClusterStatus) bool) v1alpha1.KuduClusterStatus {
	c.t.Helper()
	var cluster *v1alpha1.KuduCluster
	Eventually(c.t, what, func() error {
		cluster = c.Get()
		if cluster.Status.ObservedGeneration == cluster.Generation && holds(cluster.Status) {
			return nil
		}
		return fmt.Errorf("status of generation %d of %d: %s",
			cluster.Status.ObservedGeneration, cluster.Generation, summary(cluster.Status))
	})
	return cluster.Status
}

// WaitReady waits until the current spec has been carried out.
func (c *Cluster) WaitReady() v1alpha1.KuduClusterStatus {
	c.t.Helper()
	return c.WaitForStatus("Ready", func(status v1alpha1.KuduClusterStatus) bool {
		return meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady)
	})
}

// WaitForCondition waits until a condition has the reason, and returns it.
func (c *Cluster) WaitForCondition(conditionType, reason string) metav1.Condition {
	c.t.Helper()
	var condition *metav1.Condition
	c.WaitForStatus(conditionType+" with the reason "+reason, func(status v1alpha1.KuduClusterStatus) bool {
		condition = meta.FindStatusCondition(status.Conditions, conditionType)
		return condition != nil && condition.Reason == reason
	})
	return *condition
}
