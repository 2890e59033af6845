//go:build e2e

package soak

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
)

const (
	mebibyte = 1 << 20
	// With fewer, a quarter of them may not include a moment in which the operator is idle.
	fewestSamples = 30
)

// The slack covers connections to a few more servers, and what Go keeps for reuse.
var gauges = []struct {
	name, metric string
	unit, slack  float64
}{
	{"goroutines", "go_goroutines", 1, 15},
	{"open files", "process_open_fds", 1, 10},
	{"live heap, MiB", "go_gc_heap_live_bytes", mebibyte, 3},
	{"resident memory, MiB", "process_resident_memory_bytes", mebibyte, 16},
}

// vitals holds the samples of each of one operator process's metrics.
type vitals struct{ samples map[string][]float64 }

func (v *vitals) sample(s *soak) {
	pod, _, err := s.leader()
	require.NoError(s.t, err, "the operator has stopped by itself")
	settings, err := config.GetConfig()
	require.NoError(s.t, err)
	// The operator signs its own certificate.
	settings.TLSClientConfig = rest.TLSClientConfig{Insecure: true}
	web, err := rest.HTTPClientFor(settings)
	require.NoError(s.t, err)
	answer, err := web.Get(fmt.Sprintf("https://%s:8443/metrics", pod.Status.PodIP))
	require.NoError(s.t, err)
	defer answer.Body.Close()
	if v.samples == nil {
		v.samples = map[string][]float64{}
	}
	for lines := bufio.NewScanner(answer.Body); lines.Scan(); {
		name, text, _ := strings.Cut(lines.Text(), " ")
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			v.samples[name] = append(v.samples[name], value)
		}
	}
}

// requireFlat compares the lowest values of the second and the last quarter, since work comes
// and goes, and a leak raises the floor. The first quarter warms the operator up.
func (v *vitals) requireFlat(s *soak) {
	starts := v.samples["process_start_time_seconds"]
	if len(starts) < fewestSamples {
		s.log("the run is too short to judge leaks: %d samples of %d", len(starts), fewestSamples)
		return
	}
	require.Len(s.t, slices.Compact(slices.Clone(starts)), 1, "the operator has restarted by itself")
	for _, gauge := range gauges {
		values, quarter := v.samples[gauge.metric], len(starts)/4
		require.Len(s.t, values, len(starts), gauge.metric)
		first, last := slices.Min(values[quarter:2*quarter])/gauge.unit, slices.Min(values[len(values)-quarter:])/gauge.unit
		s.counts.vitals = append(s.counts.vitals, fmt.Sprintf("%s\t%.1f\t%.1f\t%.1f", gauge.name, first, last, slices.Max(values)/gauge.unit))
		assert.LessOrEqual(s.t, last, first+gauge.slack, "the operator leaks: %s", gauge.name)
	}
}
