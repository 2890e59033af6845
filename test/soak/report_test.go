//go:build e2e

package soak

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

type tally map[string]int

func (t *tally) add(name string) {
	if *t == nil {
		*t = tally{}
	}
	(*t)[name]++
}

type counts struct {
	// faults is the number that took effect.
	faults                       int
	hits, misses, steps, changes tally
	settling                     []time.Duration
	vitals                       []string
}

// count records a fault, which counts only if it was seen to take effect.
func (s *soak) count(fault, step string, missed error) {
	if missed != nil {
		s.counts.misses.add(fault)
		s.log("missed: %s: %v", fault, missed)
		return
	}
	s.counts.faults++
	s.counts.hits.add(fault)
	s.counts.steps.add(step)
	s.log("fault %d took effect: %s", s.counts.faults, fault)
}

func (c counts) tables() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	section := func(title string, rows tally) {
		total := 0
		fmt.Fprintf(table, "\n%s\n", title)
		for _, name := range slices.Sorted(maps.Keys(rows)) {
			fmt.Fprintf(table, "  %s\t%d\n", name, rows[name])
			total += rows[name]
		}
		fmt.Fprintf(table, "  in all\t%d\n", total)
	}
	section("Faults that took effect", c.hits)
	section("Faults that missed, and are not counted", c.misses)
	section("What the operator was doing when a fault struck", c.steps)
	section("Changes", c.changes)
	if times := slices.Sorted(slices.Values(c.settling)); len(times) > 0 {
		fmt.Fprintf(table, "\nSettled %d times: median %.0f s, longest %.0f s\n", len(times), times[len(times)/2].Seconds(), slices.Max(times).Seconds())
	}
	if len(c.vitals) > 0 {
		fmt.Fprintf(table, "\nOne operator process\tearly floor\tlate floor\tpeak\n  %s\n", strings.Join(c.vitals, "\n  "))
	}
	_ = table.Flush() // It writes to memory.
	return text.String()
}

// keepEvidence saves whole logs. The harness prints the status, the events and the end of each log.
func (s *soak) keepEvidence() {
	if !s.t.Failed() {
		return
	}
	folder, err := filepath.Abs(harness.RepoPath(filepath.Join("bin", "soak", s.Namespace)))
	require.NoError(s.t, err)
	harness.Run(s.t, "kubectl", "cluster-info", "dump", "--namespaces", s.Namespace+","+harness.OperatorNamespace, "--output=yaml", "--output-directory", folder)
	masters := s.Kubectl("get", "configmap", s.Name+"-connection", "--output=jsonpath={.data.masterAddresses}")
	// It fails whenever it has something to tell.
	report, _ := harness.Try("kudu", "cluster", "ksck", masters, "--timeout_ms=5000")
	require.NoError(s.t, os.WriteFile(filepath.Join(folder, "ksck.txt"), []byte(report), 0o600))
	s.t.Logf("ksck's report, the objects and every pod's log are in %s", folder)
}

// restoreSandbox runs last, once the harness has begun to delete the namespace.
func (s *soak) restoreSandbox() {
	s.runOperators(1)
	if s.Cluster != nil {
		harness.Run(s.t, "kubectl", "delete", "namespace", s.Namespace, "--ignore-not-found")
	}
}
