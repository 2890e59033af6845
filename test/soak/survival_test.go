//go:build e2e

package soak

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/test/harness"
)

// ksck adds each master's view of their Raft config to the harness's report.
type ksck struct {
	harness.Ksck
	MasterConfigs []struct {
		Voters []string `json:"voter_uuids"`
	} `json:"master_consensus_states"`
}

// readKsck is impatient. What it fails to see is missing from the report, and so permits no fault.
func (s *soak) readKsck() (report ksck) {
	out, _ := harness.Try("kudu", "cluster", "ksck", s.MasterAddresses(), "--ksck_format=json_compact", "--quiescing_info=false",
		"--timeout_ms=1500", "--negotiation_timeout_ms=700")
	if json.Unmarshal([]byte(out), &report) != nil {
		return ksck{}
	}
	return report
}

// survivesLossOf says that the victim would be the only voter to be missing from any Raft config of its role.
func (k ksck) survivesLossOf(victim corev1.Pod, pods map[string]corev1.Pod) bool {
	if roleOf(victim) == master {
		voters := k.masterVoters()
		return len(voters) >= 3 && !slices.ContainsFunc(voters, func(name string) bool { return name != victim.Name && !steady(pods[name]) })
	}
	for _, tablet := range k.Tablets {
		if len(votersOf(tablet)) < 3 {
			return false
		}
		for _, replica := range tablet.Replicas {
			if name := podAt(replica.Address); replica.Voter && name != victim.Name && (replica.State != "RUNNING" || !steady(pods[name])) {
				return false
			}
		}
	}
	return len(k.Tablets) > 0
}

// steady says that a server runs and is not about to be stopped. The operator notes
// that it quiesces a tserver, and reads Kudu once more before it evicts it.
func steady(pod corev1.Pod) bool {
	return len(pod.Status.ContainerStatuses) > 0 && pod.Status.ContainerStatuses[0].Ready &&
		pod.DeletionTimestamp == nil && pod.Annotations[cluster.PodQuiesced] == ""
}

// neededWithout returns the servers that are among three voters together with the victim.
func (k ksck) neededWithout(victim corev1.Pod) (needed []string) {
	configs := [][]string{k.masterVoters()}
	for _, tablet := range k.Tablets {
		configs = append(configs, votersOf(tablet))
	}
	for _, voters := range configs {
		if len(voters) == 3 && slices.Contains(voters, victim.Name) {
			needed = append(needed, voters...)
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(needed))), func(name string) bool { return name == victim.Name })
}

// masterVoters returns the pod of each voter that any master knows of, or nothing if one of them does not answer.
func (k ksck) masterVoters() (pods []string) {
	for _, config := range k.MasterConfigs {
		for _, uuid := range config.Voters {
			i := slices.IndexFunc(k.Masters, func(m harness.KsckServer) bool { return m.UUID == uuid && m.Health == "HEALTHY" })
			if i < 0 {
				return nil
			}
			pods = append(pods, podAt(k.Masters[i].Address))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(pods)))
}

func votersOf(tablet harness.KsckTablet) (pods []string) {
	for _, replica := range tablet.Replicas {
		if replica.Voter {
			pods = append(pods, podAt(replica.Address))
		}
	}
	return pods
}

func podAt(address string) string {
	pod, _, _ := strings.Cut(address, ".")
	return pod
}
