//go:build e2e

package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/test/harness"
)

// The cluster has no tables, so the first thing that the operator does to a tserver is to note on its pod that it is quiesced.
func TestReaction(t *testing.T) {
	const edit, up, ready = "From a spec edit to the first pod's quiescing", "From a container turning ready to its readiness gate",
		"From a pod turning ready to the next pod's quiescing"
	c := harness.NewCluster(t, harness.Masters(1), harness.TServers(2))
	results := alternate(t, contender{operator, func(t *testing.T) figures {
		first, second := c.Name+"-tserver-1", c.Name+"-tserver-0"
		harness.Eventually(t, "the disruption budget", func() error {
			for name, pod := range c.Pods() {
				if !hasCondition(corev1.PodReady)(&pod) {
					return fmt.Errorf("%s is not ready", name)
				}
			}
			return nil
		})
		pods := recordPods(t, c.Namespace)
		edited := time.Now()
		c.Patch(restartOfTServers())
		c.WaitReady()
		seen := pods()
		stopping := seen.next(t, edited, first, isQuiesced)
		replaced := seen.next(t, stopping, first, func(pod *corev1.Pod) bool { return !isQuiesced(pod) })
		containerReady := seen.next(t, replaced, first, hasCondition(corev1.ContainersReady))
		podReady := seen.next(t, replaced, first, hasCondition(corev1.PodReady))
		return figures{
			edit:  stopping.Sub(edited).Seconds(),
			up:    seen.next(t, replaced, first, hasCondition(cluster.GateCaughtUp)).Sub(containerReady).Seconds(),
			ready: max(0, seen.next(t, edited, second, isQuiesced).Sub(podReady).Seconds()),
		}
	}})
	for _, work := range []string{edit, up, ready} {
		report(t, row{work: work, unit: "seconds", ours: results.of(operator, work), goal: atMost(1)})
	}
}

func isQuiesced(pod *corev1.Pod) bool { return pod.Annotations[cluster.PodQuiesced] != "" }

func hasCondition(kind corev1.PodConditionType) func(*corev1.Pod) bool {
	return func(pod *corev1.Pod) bool {
		return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind && c.Status == corev1.ConditionTrue })
	}
}

// podSighting is a version of a pod, and when a watch delivered it. Kubernetes' own timestamps are whole seconds.
type podSighting struct {
	*corev1.Pod
	at time.Time
}

type podSightings []podSighting

// recordPods watches a namespace until the function that it returns is called.
func recordPods(t *testing.T, namespace string) func() podSightings {
	watch := harness.Watch(t.Context(), t, namespace, &corev1.PodList{})
	recorded := make(chan podSightings, 1)
	go func() {
		var seen podSightings
		for event := range watch.ResultChan() {
			if pod, ok := event.Object.(*corev1.Pod); ok {
				seen = append(seen, podSighting{pod, time.Now()})
			}
		}
		recorded <- seen
	}()
	return func() podSightings {
		watch.Stop()
		return <-recorded
	}
}

func (s podSightings) next(t *testing.T, since time.Time, name string, matches func(*corev1.Pod) bool) time.Time {
	t.Helper()
	sighting, found := cluster.First(s, func(p podSighting) bool { return p.Name == name && !p.at.Before(since) && matches(p.Pod) })
	require.True(t, found, fmt.Sprint(name, " never reached the awaited state"))
	return sighting.at
}
