//go:build e2e

package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

const (
	untilEven, untilReady      = "seconds", "seconds until Ready"
	copiesMade, mebibytesMoved = "moves", "MiB copied"
	leaderSpread, byteSpread   = "leaders, most less fewest", "bytes, most less fewest, % of mean"
	p99Write, slowestWrite     = "p99 write, ms", "longest write, ms"

	scalingPatience = 5 * time.Minute
)

// editUntilReady shows see each status from a spec edit until Ready, with the seconds since that edit.
func (s *scalingStage) editUntilReady(t *testing.T, edit string, see func(v1alpha1.KuduClusterStatus, float64)) {
	ctx, cancel := context.WithTimeout(t.Context(), scalingPatience)
	defer cancel()
	before := s.Get()
	changes := harness.Watch(ctx, t, s.Namespace, &v1alpha1.KuduClusterList{})
	defer changes.Stop()
	start := time.Now()
	s.Patch(edit)
	for event := range changes.ResultChan() {
		if object, ok := event.Object.(*v1alpha1.KuduCluster); ok && object.Status.ObservedGeneration > before.Generation {
			see(object.Status, time.Since(start).Seconds())
			if meta.IsStatusConditionTrue(object.Status.Conditions, v1alpha1.ConditionReady) {
				return
			}
		}
	}
	t.Fatal("the cluster did not turn Ready")
}

// scaleByOperator times from the spec edit until status says that the last replica has moved, and until it says Ready.
func (s *scalingStage) scaleByOperator(t *testing.T, to int) figures {
	measured, wasMoving := figures{}, false
	edit := fmt.Sprintf("{rebalance: {enabled: true}, tserver: {replicas: %d}}", to)
	s.editUntilReady(t, edit, func(status v1alpha1.KuduClusterStatus, seconds float64) {
		moving := status.Plan != nil && slices.ContainsFunc(status.Plan.Steps, func(step v1alpha1.Step) bool {
			return (step.Name == "MoveReplicasOff" || step.Name == "EvenOutReplicas") && step.Progress != nil && step.State != v1alpha1.StepDone
		})
		if wasMoving && !moving {
			measured[untilEven] = seconds
		}
		wasMoving, measured[untilReady] = moving, seconds
	})
	return measured
}

// scaleByTool times what an administrator would do, until the tool ends. It stops no pod.
func (s *scalingStage) scaleByTool(t *testing.T, from, to, movesPerServer int) figures {
	args := []string{"cluster", "rebalance", s.masters, fmt.Sprint("--max_moves_per_server=", movesPerServer)}
	_, uuids := s.read(t)
	if to < from {
		s.pause()
	}
	start := time.Now()
	if to < from {
		for _, uuid := range uuids[to:] {
			harness.Run(t, "kudu", "tserver", "state", "enter_maintenance", s.masters, uuid)
		}
		args = append(args, "--ignored_tservers="+strings.Join(uuids[to:], ","), "--move_replicas_from_ignored_tservers")
	} else {
		// Until the pods are Ready the operator reads Kudu in detail, which would slow the tool.
		s.editUntilReady(t, fmt.Sprintf("tserver: {replicas: %d}", to), func(v1alpha1.KuduClusterStatus, float64) {})
		s.Patch("paused: true")
	}
	t.Logf("the tool starts after %.1f s", time.Since(start).Seconds())
	require.Contains(t, harness.Run(t, "kudu", args...), "cluster is balanced")
	return figures{untilEven: time.Since(start).Seconds()}
}

// copied returns what the first servers have fetched since they started, by their own metrics.
func (s *scalingStage) copied(t *testing.T, servers int) (copies, mebibytes float64) {
	for ordinal := range servers {
		var entities []struct {
			Metrics []struct {
				Value float64
				Count float64 `json:"total_count"`
			}
		}
		url := "http://" + s.host(ordinal) + ":8050/metrics?types=server&metrics=tablet_copy_duration,tablet_copy_bytes_fetched"
		response, err := http.Get(url)
		require.NoError(t, err)
		require.NoError(t, errors.Join(json.NewDecoder(response.Body).Decode(&entities), response.Body.Close()))
		require.Len(t, entities[0].Metrics, 2)
		for _, metric := range entities[0].Metrics {
			copies, mebibytes = copies+metric.Count, mebibytes+metric.Value/(1<<20)
		}
	}
	return copies, mebibytes
}

// judge has Kudu's tools check the outcome, and adds how even it is.
func (s *scalingStage) judge(t *testing.T, to int, measured figures) {
	s.RequireKsckClean()
	s.data.requireEveryRow(t, s.Kudu)
	sizes := map[string]float64{}
	for _, tablet := range s.tablets {
		sizes[tablet.ID] = float64(tablet.Bytes)
	}
	var addresses []string
	for ordinal := range to {
		addresses = append(addresses, s.address(ordinal))
	}
	leaders, bytes, total := make([]float64, to), make([]float64, to), 0.0
	for _, tablet := range s.Ksck().Tablets {
		for _, replica := range tablet.Replicas {
			ordinal := slices.Index(addresses, replica.Address)
			require.NotEqual(t, -1, ordinal, "tablet %s is still on %s", tablet.ID, replica.Address)
			bytes[ordinal], total = bytes[ordinal]+sizes[tablet.ID], total+sizes[tablet.ID]
			if replica.Leader {
				leaders[ordinal]++
			}
		}
	}
	measured[leaderSpread] = slices.Max(leaders) - slices.Min(leaders)
	// To a tenth of a percent: tablets that hold nothing still differ by a few bytes of metadata.
	measured[byteSpread] = math.Round(1000*(slices.Max(bytes)-slices.Min(bytes))/(total/float64(to))) / 10
}

// underWrites adds the latencies of the writes that overlap work.
func (s *scalingStage) underWrites(t *testing.T, work func() figures) (measured figures) {
	if s.data.writtenTo == "" {
		return work()
	}
	var took []float64
	for _, write := range s.TimeWrites(t, s.data.writtenTo, func() { measured = work() }) {
		took = append(took, write.Took.Seconds()*1000)
	}
	slices.Sort(took)
	measured[p99Write], measured[slowestWrite] = took[len(took)*99/100], took[len(took)-1]
	return measured
}
