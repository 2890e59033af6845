package local

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
)

// Ksck is the report of kudu cluster ksck.
type Ksck struct {
	TServers []struct {
		UUID string
	} `json:"tserver_summaries"`
	Masters []KsckConsensus `json:"master_consensus_states"`
	Tablets []KsckTablet    `json:"tablet_summaries"`
}

// KsckTablet is one tablet, with the config that the master has for it.
type KsckTablet struct {
	ID        string
	TableName string        `json:"table_name"`
	Config    KsckConsensus `json:"master_cstate"`
}

// KsckConsensus is one view of a Raft group.
type KsckConsensus struct {
	Leader    string   `json:"leader_uuid"`
	Voters    []string `json:"voter_uuids"`
	NonVoters []string `json:"non_voter_uuids"`
}

// Ksck fails unless the cluster passes the check. flags go to the tool.
func (c *Cluster) Ksck(ctx context.Context, flags ...string) (Ksck, error) {
	var report Ksck
	output, err := c.Kudu(ctx, append([]string{"cluster", "ksck", c.MasterList(), "--ksck_format=json_compact"}, flags...)...)
	if err != nil {
		return report, err
	}
	if err := json.Unmarshal([]byte(output), &report); err != nil {
		return report, err
	}
	for _, tablet := range report.Tablets {
		slices.Sort(tablet.Config.Voters)
	}
	return report, nil
}

// AwaitHealthy waits until ksck sees every tserver and is clean.
func (c *Cluster) AwaitHealthy(ctx context.Context) (report Ksck, err error) {
	err = Await(ctx, func() (err error) {
		if report, err = c.Ksck(ctx); err == nil && len(report.TServers) != len(c.TServers) {
			err = fmt.Errorf("ksck sees %d of %d tservers", len(report.TServers), len(c.TServers))
		}
		return err
	})
	return report, err
}
