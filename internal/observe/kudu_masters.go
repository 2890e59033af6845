package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kudu"
)

const (
	tabletsPerPage = 1000
	// Well under the 50 calls that a master queues, which its clients need too.
	concurrentTableReads = 8
)

type masterReport struct {
	cluster.Master
	tservers []kudu.Registration
}

func readMasters(ctx context.Context, client *kudu.Client, addresses []string) []masterReport {
	reports := make([]masterReport, len(addresses))
	var group sync.WaitGroup
	for i, address := range addresses {
		group.Go(func() {
			var err error
			if reports[i], err = readMaster(ctx, client, address); err != nil {
				reports[i].Master = cluster.Master{Address: address, Problem: err.Error()}
			}
		})
	}
	group.Wait()
	return reports
}

func readMaster(ctx context.Context, client *kudu.Client, address string) (masterReport, error) {
	master, err := client.Master(ctx, address)
	if err != nil {
		return masterReport{}, err
	}
	flag, err := client.Flag(ctx, address, "default_num_replicas")
	if err != nil {
		return masterReport{}, err
	}
	defaultReplicas, err := strconv.Atoi(flag)
	if err != nil {
		return masterReport{}, fmt.Errorf("--default_num_replicas: %w", err)
	}
	tservers, err := client.TServers(ctx, address)
	if err != nil {
		return masterReport{}, err
	}
	var registered []string
	for _, tserver := range tservers {
		if tserver.Registered {
			registered = append(registered, tserver.UUID)
		}
	}
	slices.Sort(registered)
	return masterReport{tservers: tservers, Master: cluster.Master{
		Address:         address,
		UUID:            master.UUID,
		ClusterID:       master.ClusterID,
		Version:         master.Version,
		Role:            master.Role,
		DefaultReplicas: defaultReplicas,
		Registered:      registered,
	}}, nil
}

// leadingMaster returns the one master that leads, or why there is none.
func leadingMaster(reports []masterReport) (*masterReport, error) {
	var leader *masterReport
	for i, report := range reports {
		if report.Role != kudu.RoleLeader {
			continue
		}
		// One of them may have founded an empty cluster, so neither is believed.
		if leader != nil {
			return nil, fmt.Errorf("masters %s and %s both claim to lead", leader.Address, report.Address)
		}
		leader = &reports[i]
	}
	switch {
	case leader == nil:
		return nil, errors.New("no leader master answered")
	case leader.ClusterID == "":
		return nil, fmt.Errorf("the leader master %s has not loaded its catalog", leader.Address)
	}
	return leader, nil
}

type catalogEntry struct {
	kudu.Tablet
	table kudu.Table
}

// readCatalog returns the tablets of every table that could be read, and an error if one could not.
func readCatalog(ctx context.Context, client *kudu.Client, leaderMaster string) ([]catalogEntry, error) {
	tables, err := client.Tables(ctx, leaderMaster)
	if err != nil {
		return nil, fmt.Errorf("cannot list tables: %w", err)
	}
	slices.SortFunc(tables, func(a, b kudu.Table) int { return cmp.Compare(a.ID, b.ID) })
	entries := make([][]catalogEntry, len(tables))
	problems := make([]error, len(tables))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentTableReads)
	for i, table := range tables {
		group.Go(func() error {
			tablets, err := client.Tablets(ctx, leaderMaster, table.ID, tabletsPerPage)
			for _, tablet := range tablets {
				entries[i] = append(entries[i], catalogEntry{tablet, table})
			}
			if errors.Is(err, kudu.ErrTabletNotRunning) {
				problems[i] = fmt.Errorf("table %q has a tablet that is still being created", table.Name)
			} else if err != nil {
				// Stops the other reads, or a frozen master would cost a timeout per table.
				return fmt.Errorf("cannot list the tablets of table %q: %w", table.Name, err)
			}
			return nil
		})
	}
	err = group.Wait()
	return slices.Concat(entries...), cmp.Or(err, cmp.Or(problems...))
}
