package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

// electionGrace covers an election that a busy machine sets off just as ksck looks.
const electionGrace = 20 * time.Second

// Ksck is the report of `kudu cluster ksck`. It omits soft-deleted tables.
type Ksck struct {
	Errors   []string     `json:"errors"`
	Masters  []KsckServer `json:"master_summaries"`
	TServers []KsckServer `json:"tserver_summaries"`
	Tablets  []KsckTablet `json:"tablet_summaries"`
}

// KsckServer is a master or a registered tserver.
type KsckServer struct {
	UUID    string `json:"uuid"`
	Address string `json:"address"`
	Health  string `json:"health"`
	Version string `json:"version"`
}

// KsckTablet is a tablet with the replicas that the master lists for it.
type KsckTablet struct {
	ID       string        `json:"id"`
	Table    string        `json:"table_name"`
	Health   string        `json:"health"`
	Replicas []KsckReplica `json:"replicas"`
}

// KsckReplica is a replica. State is what its tserver says, such as RUNNING.
type KsckReplica struct {
	UUID    string `json:"ts_uuid"`
	Address string `json:"ts_address"`
	State   string `json:"state"`
	Leader  bool   `json:"is_leader"`
	Voter   bool   `json:"is_voter"`
}

// Pods returns the pods that hold the tablet, sorted.
func (t KsckTablet) Pods() []string {
	return slices.Sorted(maps.Keys(Ksck{Tablets: []KsckTablet{t}}.ReplicasByPod()))
}

// ReplicasByPod counts the replicas on each tserver that has any.
func (k Ksck) ReplicasByPod() map[string]int { return k.count(func(KsckReplica) bool { return true }) }

// LeadersByPod counts the leaders on each tserver that has any.
func (k Ksck) LeadersByPod() map[string]int {
	return k.count(func(replica KsckReplica) bool { return replica.Leader })
}

func (k Ksck) count(include func(KsckReplica) bool) map[string]int {
	counts := map[string]int{}
	for _, tablet := range k.Tablets {
		for _, replica := range tablet.Replicas {
			if pod, _, _ := strings.Cut(replica.Address, "."); include(replica) {
				counts[pod]++
			}
		}
	}
	return counts
}

// Ksck returns ksck's report, healthy or not.
func (k *Kudu) Ksck() Ksck {
	k.t.Helper()
	report, err := k.ksck()
	require.NoError(k.t, err)
	return report
}

func (k *Kudu) ksck(flags ...string) (Ksck, error) {
	var report Ksck
	masters, err := k.masterAddresses()
	if err != nil {
		return report, err
	}
	// ksck exits with 1 when it finds a fault, and still prints its report.
	out, runErr := Try("kudu", append([]string{"cluster", "ksck", masters, "--ksck_format=json_compact"}, flags...)...)
	if err := json.Unmarshal([]byte(out), &report); err != nil {
		return report, errors.Join(runErr, err)
	}
	return report, nil
}

// RequireKsckClean requires that ksck finds no fault, and as many servers as there are pods.
func (k *Kudu) RequireKsckClean() {
	k.t.Helper()
	within(k.t, electionGrace, "a clean ksck", k.checkKsck)
}

func (k *Kudu) checkKsck() error {
	report, err := k.ksck()
	if err != nil {
		return err
	}
	if len(report.Errors) > 0 {
		return fmt.Errorf("%s\nmasters: %v\ntservers: %v", strings.Join(report.Errors, "\n"), report.Masters, report.TServers)
	}
	if pods := len(k.Pods()); pods != len(report.Masters)+len(report.TServers) {
		return fmt.Errorf("%d pods run, and ksck sees %d masters and %d tservers", pods, len(report.Masters), len(report.TServers))
	}
	return nil
}

// RequireRebalancerMovesNothing requires that `kudu cluster rebalance` finds the cluster balanced.
func (k *Kudu) RequireRebalancerMovesNothing() {
	k.t.Helper()
	// The rebalancer also calls a cluster balanced when it cannot see it.
	require.NotEmpty(k.t, k.Ksck().Tablets, "ksck sees no tablets")
	require.Contains(k.t, k.CLI("cluster", "rebalance"), "cluster is balanced (moved 0 replicas)")
}
