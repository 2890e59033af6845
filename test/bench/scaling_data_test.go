//go:build e2e

package bench

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
	"kuduoperator.io/kudu-operator/test/kudu/local"
)

var mixSeed = flag.Uint64("seed", rand.Uint64N(1_000_000), "the seed of the mixed data set (default: a fresh one)")

type dataSet struct {
	name   string
	tables []dataTable
	// seed also draws where the replicas start.
	seed uint64
	// writtenTo names a table that is written to during each run, if any.
	writtenTo string
	// inFactor is the target for scale-in against the tool's defaults.
	inFactor float64
}

// dataTable has a range partition for each count of rows, with buckets tablets in each.
type dataTable struct {
	replicas, buckets, bytesPerRow int
	rows                           []int
}

func smallTablets() dataSet {
	table := dataTable{replicas: 3, buckets: 30, bytesPerRow: 32, rows: []int{10_000}}
	return dataSet{name: "small", tables: []dataTable{table, table, table, table}, inFactor: 8}
}

// largeTablets has 18 tablets of 16 to 160 MiB, and 3.7 GiB in all replicas.
func largeTablets() dataSet {
	table := dataTable{replicas: 3, buckets: 1, bytesPerRow: 4096}
	for _, mebibytes := range []int{16, 128, 32, 64, 160, 24, 96, 48, 64} {
		table.rows = append(table.rows, mebibytes<<20/table.bytesPerRow)
	}
	return dataSet{name: "large", tables: []dataTable{table, table}, inFactor: 4}
}

func mixedTablets() dataSet {
	random := rand.New(rand.NewPCG(*mixSeed, 0))
	data := dataSet{name: "mixed", seed: *mixSeed, writtenTo: "events", inFactor: 4}
	for _, replicas := range []int{1, 3, 3, 1 + 2*random.IntN(2)} {
		table := dataTable{replicas: replicas, buckets: 2 + random.IntN(4), bytesPerRow: 1024}
		for range 2 + random.IntN(3) {
			table.rows = append(table.rows, 100<<random.IntN(10))
		}
		data.tables = append(data.tables, table)
	}
	return data
}

func tableName(i int) string { return fmt.Sprint("table", i) }

// splits returns the key at which each range but the first begins, and the number of rows.
func (d dataTable) splits() (splits []int, rows int) {
	for _, count := range d.rows {
		splits, rows = append(splits, rows), rows+count
	}
	return splits[1:], rows
}

func (d dataSet) load(t *testing.T, k *harness.Kudu) {
	for i, table := range d.tables {
		splits, rows := table.splits()
		definition, err := local.TableDefinition(tableName(i), table.replicas, table.buckets, splits...)
		require.NoError(t, err)
		k.CLI("table", "create", definition)
		k.CLI("perf", "loadgen", "--table_name="+tableName(i), "--num_threads=1",
			fmt.Sprint("--num_rows_per_thread=", rows), fmt.Sprint("--string_len=", table.bytesPerRow))
	}
	if d.writtenTo != "" {
		k.CreateTable(harness.Table{Name: d.writtenTo, Replicas: 3, Tablets: 12})
	}
}

func (d dataSet) requireEveryRow(t *testing.T, k *harness.Kudu) {
	for i, table := range d.tables {
		_, rows := table.splits()
		require.Contains(t, k.CLI("table", "scan", tableName(i), "--row_count_only", "--replica_selection=LEADER"), fmt.Sprintf("Total count %d ", rows))
	}
}
