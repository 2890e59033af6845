package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/panics"
)

const (
	tabletsPerPage = 1000
	// Well under the 50 calls that a master queues, which its clients need too.
	concurrentTableReads = 8
)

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
		group.Go(panics.Catching(func() error {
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
		}))
	}
	err = group.Wait()
	return slices.Concat(entries...), cmp.Or(err, cmp.Or(problems...))
}
