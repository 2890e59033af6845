//go:build e2e

package bench

import (
	"crypto/rand"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/test/controlplane"
)

// measureSecrets starts the operators beside other people's Secrets, which it leaves in place.
func measureSecrets(t *testing.T, plane *controlplane.Plane, ours, stock []string) {
	const without = "ours, without the Secrets"
	start := func(command []string) func(*testing.T) figures {
		return func(t *testing.T) figures {
			return figures{peakMemory: plane.In(t).Run(command...).Settle().PeakMiB}
		}
	}
	before := alternate(t, contender{without, start(ours)})
	count, content := 10**clusterCount, make([]byte, 100_000)
	_, _ = rand.Read(content)
	for range count {
		plane.Create(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "unrelated-"}, Data: map[string][]byte{"key": content}})
	}
	all := alternate(t, contender{operator, start(ours)}, contender{stockOperator, start(stock)})
	all[without] = before[without]
	work := fmt.Sprintf("Start beside %d unrelated Secrets of 100 kB", count)
	report(t, all.versus(without, peakMemory, work, within(1.05)), all.versus(stockOperator, peakMemory, work, target{}))
}

// measureMany installs ten times as many clusters as the comparison did. One run is already a mean over all of them.
func measureMany(t *testing.T, plane *controlplane.Plane, ours []string, compared results) *fleet {
	count := 10 * *clusterCount
	f := newFleet(plane, ours, count).restart()
	work := fmt.Sprintf("%d new KuduClusters", count)
	for _, unit := range []string{cpuUsed, wallUsed} {
		var fewer series
		for _, value := range compared.of(operator, installs+unit) {
			fewer = append(fewer, value/float64(*clusterCount))
		}
		report(t, row{work: work, unit: unit + " each", ours: series{f.figures[installs+unit] / float64(count)},
			rival: fmt.Sprintf("ours, with %d", *clusterCount), theirs: fewer, goal: within(1.25)})
	}
	report(t,
		row{work: work, unit: peakMemory, ours: series{f.figures[installs+peakMemory]}, goal: atMost(256)},
		row{work: fmt.Sprintf("Restart with %d KuduClusters", count), unit: peakMemory, ours: series{f.figures[restarts+peakMemory]}, goal: atMost(256)},
	)
	return f
}

// measureUnreachable times edits of one cluster while the operator waits for the masters of many others.
func measureUnreachable(t *testing.T, f *fleet) {
	const none = "ours, with none unreachable"
	edited, others := f.clusters[0], f.clusters[1:*clusterCount+1]
	all := alternate(t,
		contender{operator, func(t *testing.T) figures {
			addSilentMasters(t, f.plane.In(t), others)
			return timeEdits(t, f.plane.In(t), edited)
		}},
		contender{none, func(t *testing.T) figures {
			f.process.Settle()
			return timeEdits(t, f.plane.In(t), edited)
		}},
	)
	report(t, all.versus(none, wallUsed, fmt.Sprintf("An edit beside %d unreachable clusters", len(others)), within(1.25)))
}

// addSilentMasters gives each cluster a master's pod that takes connections and never answers, and waits until each is dialled.
func addSilentMasters(t *testing.T, plane *controlplane.Plane, clusters []*unstructured.Unstructured) {
	const podIP = "127.0.70.51"
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(podIP), Port: 7051})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, listener.Close()) })
	for _, cluster := range clusters {
		set := &appsv1.StatefulSet{ObjectMeta: controlplane.Part(cluster, "master")}
		require.NoError(t, plane.Client.Get(t.Context(), client.ObjectKeyFromObject(set), set))
		pod := &corev1.Pod{ObjectMeta: controlplane.Part(cluster, "master-0"), Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "kudu", Image: "kudu"}}}}
		pod.Labels, pod.Annotations = set.Spec.Template.Labels, set.Spec.Template.Annotations
		pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))}
		plane.Create(pod)
		t.Cleanup(func() { plane.Delete(pod) })
		pod.Status.PodIP = podIP
		require.NoError(t, plane.Client.Status().Update(t.Context(), pod))
	}
	require.NoError(t, listener.SetDeadline(time.Now().Add(5*time.Minute)))
	for range clusters {
		connection, err := listener.Accept()
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, connection.Close()) })
	}
}

// timeEdits returns the median time from an edit to the status that reports it, for which the release is upgraded.
func timeEdits(t *testing.T, plane *controlplane.Plane, cluster *unstructured.Unstructured) figures {
	var times series
	for range 5 {
		began := time.Now()
		plane.Patch(cluster, fmt.Sprintf(`{"spec": {"commonAnnotations": {"edited": %q}}}`, began))
		require.Eventually(t, func() bool {
			err := plane.Client.Get(t.Context(), client.ObjectKeyFromObject(cluster), cluster)
			observed, _, _ := unstructured.NestedInt64(cluster.Object, "status", "observedGeneration")
			return err == nil && observed == cluster.GetGeneration()
		}, 5*time.Minute, 10*time.Millisecond)
		times = append(times, float64(time.Since(began).Milliseconds()))
		service := &corev1.Service{ObjectMeta: controlplane.Part(cluster, "master-ui")}
		require.NoError(t, plane.Client.Get(t.Context(), client.ObjectKeyFromObject(service), service))
		require.Equal(t, began.String(), service.Annotations["edited"])
	}
	return figures{wallUsed: times.median()}
}
