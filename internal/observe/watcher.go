package observe

import (
	"cmp"
	"context"
	"net"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/panics"
)

// Readings follow each other closely after a change, and ever less so while nothing happens.
const (
	shortestPause = 200 * time.Millisecond
	longestPause  = 10 * time.Second
)

// Watcher reads one Kudu cluster again and again, so that no pass waits for a server.
type Watcher struct {
	// Client reaches only this cluster's pods.
	Client *kudu.Client
	pods   *directory
	poked  chan struct{}

	mu      sync.Mutex
	target  target
	pokedAt time.Time
	latest  Reading
}

// Reading is the latest reading, and what goes with it.
type Reading struct {
	Kudu          cluster.Kudu
	AskedFlags    []string
	TroubledSince time.Time
	MembersSince  map[cluster.Membership]time.Time
}

type target struct {
	masters []string
	webPort int32
	detail  Detail
	// pods counts those that can be dialled, and settled says that status reports nothing to do.
	pods    int
	settled bool
}

// NewWatcher returns a watcher that runs from its first Aim until ctx ends, and calls wake after each reading.
func NewWatcher(ctx context.Context, dialPods PodDialer, wake func()) *Watcher {
	w := &Watcher{poked: make(chan struct{}, 1), pods: &directory{dialPods: dialPods}}
	w.Client = kudu.NewClient(w.pods.dial)
	go w.run(ctx, wake)
	return w
}

// Aim says which servers to read, and reads them at once if that is news.
func (w *Watcher) Aim(s *cluster.Snapshot, detail Detail) {
	next := target{webPort: s.Spec.TServer.Ports.Web, detail: detail}
	w.Client.UseCredentials(clientCredentials(s))
	pods := map[string]PodAddress{}
	for _, server := range s.Existing(cluster.Roles...) {
		if server.Pod == nil || server.Pod.IP == "" {
			continue
		}
		host, _, _ := net.SplitHostPort(server.Address)
		pods[host] = PodAddress{s.Namespace, server.Name, server.Pod.IP, server.Pod.Up}
		if server.Role == cluster.MasterRole {
			next.masters = append(next.masters, server.Address)
		}
	}
	next.pods = len(pods)
	next.settled = s.Status.ObservedGeneration == s.Generation && meta.IsStatusConditionTrue(s.Status.Conditions, v1alpha1.ConditionReady)
	w.mu.Lock()
	last := w.target
	w.target = next
	w.mu.Unlock()
	// Less detail is no reason to hurry.
	if w.pods.update(pods) || detail.Lag && !last.detail.Lag || !slices.Equal(last.detail.Flags, detail.Flags) {
		w.Poke()
	}
}

// Poke starts a reading now, or as soon as the running one has ended.
func (w *Watcher) Poke() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pokedAt = time.Now()
	select {
	case w.poked <- struct{}{}:
	default:
	}
}

// Latest returns the last reading, which is zero before the first.
func (w *Watcher) Latest() Reading {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.latest
}

func (w *Watcher) run(ctx context.Context, wake func()) {
	defer w.Client.Close()
	var due <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.poked:
		case <-due:
		}
		w.mu.Lock()
		target := w.target
		w.mu.Unlock()
		reading := cluster.Kudu{ReadAt: time.Now()}
		if err := panics.Catch(func() error {
			reading = ReadKudu(ctx, w.Client, target.masters, target.webAddress, target.detail)
			return nil
		}); err != nil {
			reading.Problem = err.Error()
		}
		due = time.After(w.keep(reading, target.detail))
		wake()
	}
}

// keep stores a reading, and returns the pause before the next.
func (w *Watcher) keep(reading cluster.Kudu, detail Detail) time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	since := w.latest.TroubledSince
	if !troubled(reading) {
		since = time.Time{}
	} else if since.IsZero() {
		since, w.pokedAt = reading.ReadAt, reading.ReadAt
	}
	if !reflect.DeepEqual(reading.MasterConfig, w.latest.Kudu.MasterConfig) {
		w.pokedAt = reading.ReadAt
	}
	// There is no hurry without a pod to read, nor when a new operator finds all well.
	if w.target.pods == 0 || w.target.settled && w.latest.Kudu.ReadAt.IsZero() && since.IsZero() {
		w.pokedAt = time.Time{}
	}
	w.latest = Reading{reading, detail.Flags, since, membersSince(reading, w.latest.MembersSince)}
	// A large cluster is never read for more than half of the time.
	return min(longestPause, max(shortestPause, time.Since(w.pokedAt)/10, time.Since(reading.ReadAt)))
}

func membersSince(reading cluster.Kudu, last map[cluster.Membership]time.Time) map[cluster.Membership]time.Time {
	if reading.MasterConfig == nil {
		return last
	}
	next := map[cluster.Membership]time.Time{}
	for _, member := range reading.MasterConfig {
		key := cluster.Membership{UUID: member.UUID, Voter: member.Voter}
		next[key] = cmp.Or(last[key], reading.ReadAt)
	}
	return next
}

func troubled(reading cluster.Kudu) bool {
	return reading.Problem != "" ||
		slices.ContainsFunc(reading.MasterConfig, func(m cluster.MasterMember) bool { return m.Lagging }) ||
		slices.ContainsFunc(reading.TServers, func(t cluster.TServer) bool { return t.Address != "" && !t.Live() }) ||
		slices.ContainsFunc(reading.Tablets, func(t cluster.Tablet) bool { return t.Health != cluster.Healthy })
}

func (t target) webAddress(rpcAddress string) string {
	host, _, _ := net.SplitHostPort(rpcAddress)
	return net.JoinHostPort(host, strconv.Itoa(int(t.webPort)))
}
