package main

import (
	"bufio"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"sync/atomic"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/internal/backup"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// Only a Job's log says how far it is. The operator may read no log, so the plugin does, with the user's rights.

var (
	ksckLine = regexp.MustCompile(`^Checksum (?:running for|finished in) \d+s: (\d+)/(\d+) replicas remaining \((\S+) from disk`)
	// driverLine is written by internal/backup/driver/progress.py.
	driverLine = regexp.MustCompile(`^Progress: (\d+)/(\d+) tables, (\d+)/(\d+) (tablets|bytes)$`)
)

// progressIn returns what a line of a log reports, or nil.
func progressIn(line string) *tally {
	number := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 64) // Too many digits give the greatest number.
		return n
	}
	if found := ksckLine.FindStringSubmatch(line); found != nil {
		left, total := number(found[1]), number(found[2])
		return &tally{done: total - left, total: total, detail: fmt.Sprintf("replicas, %s read from disk", found[3])}
	}
	found := driverLine.FindStringSubmatch(line)
	if found == nil {
		return nil
	}
	done, total := number(found[3]), number(found[4])
	if found[5] == "bytes" {
		return &tally{done: number(found[1]), total: number(found[2]), detail: "tables", bytesLeft: total - done, bytes: total}
	}
	return &tally{done: done, total: total, detail: fmt.Sprintf("tablets, %s/%s tables", found[1], found[2])}
}

// jobLog follows the log of a Job's running pod, from one attempt to the next.
type jobLog struct {
	*session
	following bool
	latest    atomic.Pointer[tally]
}

// progress returns the Job's last report, or nil. The first call starts the following, which ends with ctx.
func (l *jobLog) progress(ctx context.Context, job string) *tally {
	if !l.following {
		l.following = true
		go l.follow(ctx, job)
	}
	return l.latest.Load()
}

// follow sits out other failures in silence. The status says what has become of a pod.
func (l *jobLog) follow(ctx context.Context, job string) {
	for ; ctx.Err() == nil; time.Sleep(waitPeriod) {
		if err := l.readRunningPod(ctx, job); apierrors.IsForbidden(err) {
			l.errOut.say("%s no progress can be shown without the Job's log: %s", paint(yellow, "warning:"), err)
			return
		}
	}
}

func (l *jobLog) readRunningPod(ctx context.Context, job string) error {
	var pods corev1.PodList
	err := l.client.List(ctx, &pods, client.MatchingLabels{batchv1.JobNameLabel: job})
	for _, pod := range pods.Items {
		for _, container := range pod.Status.ContainerStatuses {
			if container.State.Running != nil && (container.Name == cluster.ContainerName || container.Name == backup.ContainerName) {
				return l.read(ctx, pod.Name, container.Name)
			}
		}
	}
	// What an attempt has done is lost with it.
	l.latest.Store(nil)
	return err
}

func (l *jobLog) read(ctx context.Context, pod, container string) error {
	options := &corev1.PodLogOptions{Container: container, Follow: true, TailLines: new(int64(1000))}
	log, err := l.clientset.CoreV1().Pods(l.namespace).GetLogs(pod, options).Stream(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	// A longer line comes in parts, and reports nothing.
	for lines := bufio.NewReader(log); ; {
		line, _, err := lines.ReadLine()
		if err != nil {
			return err
		}
		if report := progressIn(string(line)); report != nil {
			report.stage = pod
			l.latest.Store(report)
		}
	}
}
