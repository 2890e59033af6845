package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/exec"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/release"
)

const longestLog = 8 << 20

func (c *collector) keepText(name, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.texts[name] = text
}

func (c *collector) addVersions(context.Context) error {
	server, err := c.clientset.Discovery().ServerVersion()
	c.keepText("versions.txt", fmt.Sprintf("kubectl-kudu %s\nKubernetes %v\nKudu %s\n", version, server, c.cluster.Status.Version))
	return err
}

// addLogs leaves out the containers that users bring, since nothing is known of what they print.
func (c *collector) addLogs(ctx context.Context) {
	var pods, operators corev1.PodList
	podsErr := c.client.List(ctx, &pods, c.labels())
	operatorsErr := c.everywhere.List(ctx, &operators, client.MatchingLabels{cluster.LabelName: "kudu-operator"})
	c.part(ctx, "logs", func(context.Context) error { return errors.Join(podsErr, operatorsErr) })
	for _, pod := range pods.Items {
		usersJob := pod.Annotations[release.AnnotationOperation] != "" && strings.HasPrefix(pod.Name, c.cluster.Name+"-job-")
		isServer := slices.Contains(cluster.Roles, cluster.Role(pod.Labels[cluster.LabelComponent]))
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			charts := container.Name == cluster.ContainerName || strings.HasPrefix(container.Name, "kudu-")
			if !usersJob && (charts || !isServer && container.Name == pod.Spec.Containers[0].Name) {
				c.addLog(ctx, "logs/", pod, container, func(string) bool { return true })
			}
		}
	}
	// The operator's log is also about other people's clusters.
	for _, pod := range operators.Items {
		for _, container := range pod.Status.ContainerStatuses {
			c.addLog(ctx, "operator/", pod, container, func(line string) bool {
				return strings.Contains(line, `"`+c.namespace+`"`) && strings.Contains(line, `"`+c.cluster.Name)
			})
		}
	}
}

func (c *collector) addLog(ctx context.Context, folder string, pod corev1.Pod, container corev1.ContainerStatus, keep func(line string) bool) {
	for suffix, exists := range map[string]bool{".log": container.State.Waiting == nil, ".previous.log": container.LastTerminationState.Terminated != nil} {
		if !exists {
			continue
		}
		name := folder + pod.Name + "/" + container.Name + suffix
		c.part(ctx, name, func(ctx context.Context) error {
			options := &corev1.PodLogOptions{Container: container.Name, Previous: suffix != ".log", TailLines: &c.logLines, LimitBytes: new(int64(longestLog))}
			log, err := c.clientset.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx)
			if err == nil {
				c.keepText(name, strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(string(log))), func(line string) bool { return !keep(line) }), ""))
			}
			return err
		})
	}
}

func (c *collector) addKsck(ctx context.Context) error {
	pod, err := c.toolPod(ctx, c.cluster)
	if err != nil {
		return err
	}
	var report, complaints lockedBuffer
	err = c.runKudu(ctx, pod, []string{"cluster", "ksck", c.cluster.Status.MasterAddresses, "--ksck_format=plain_full", "--timeout_ms=5000"}, &report, &complaints)
	c.keepText("ksck.txt", report.String()+complaints.String())
	// Faults that it finds are the report, and no failure to get it.
	if _, ran := errors.AsType[exec.CodeExitError](err); ran {
		return nil
	}
	return err
}

// lockedBuffer can be read while a stream that has timed out still writes.
type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
