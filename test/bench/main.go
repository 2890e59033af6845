// Command bench times the operator's scaling beside Kudu's own rebalancer, on copies of the same data.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"text/tabwriter"

	"kuduoperator.io/kudu-operator/test/kudu/local"
)

// dataSet has tables of three replicas. The nth holds n times rows, so that tablets differ in size.
type dataSet struct {
	name                          string
	tables, tabletsPerTable, rows int
	bytesPerRow                   int
}

// benchCase changes the number of tservers under a data set.
type benchCase struct {
	data     dataSet
	from, to int
}

func (c benchCase) String() string { return fmt.Sprintf("%d to %d, %s", c.from, c.to, c.data.name) }

var (
	small  = dataSet{name: "120 small tablets", tables: 4, tabletsPerTable: 30, rows: 5000, bytesPerRow: 32}
	large  = dataSet{name: "24 large tablets", tables: 2, tabletsPerTable: 12, rows: 80000, bytesPerRow: 4096}
	uneven = dataSet{name: "48 uneven tablets", tables: 4, tabletsPerTable: 12, rows: 32000, bytesPerRow: 4096}
	cases  = []benchCase{{small, 6, 4}, {small, 4, 6}, {uneven, 6, 4}, {uneven, 4, 6}, {large, 6, 4}, {large, 4, 6}}
)

func main() {
	only := flag.String("run", "", "run only the cases that match this regular expression, such as '6 to 4.*small'")
	tuned := flag.Bool("tuned", false, "also time Kudu's rebalancer with "+tunedFlag)
	flag.Parse()
	local.Isolate(func() int {
		contenders := []contender{stockRebalancer(), {"operator", runOperator}}
		if *tuned {
			contenders = append(contenders, stockRebalancer(tunedFlag))
		}
		if err := run(context.Background(), *only, contenders); err != nil {
			log.Print(err)
			return 1
		}
		return 0
	})
}

// run prints each contender's speed relative to the first.
func run(ctx context.Context, only string, contenders []contender) error {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return fmt.Errorf("-run: %w", err)
	}
	var rows []string
	for _, c := range cases {
		if !pattern.MatchString(c.String()) {
			continue
		}
		results, err := c.compare(ctx, contenders)
		if err != nil {
			return fmt.Errorf("%v: %w", c, err)
		}
		for i, r := range results {
			rows = append(rows, fmt.Sprintf("%v\t%d\t%s\t%.1f\t%d\t%v\t%.1fx", c, r.bytes>>20, contenders[i].name,
				r.took.Seconds(), r.moves, r.leaders, results[0].took.Seconds()/r.took.Seconds()))
		}
	}
	if len(rows) == 0 {
		return errors.New("-run matches no case")
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "CASE\tMiB\tMOVED BY\tSECONDS\tMOVES\tLEADERS PER TSERVER\tSPEED")
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, row)
	}
	_, _ = fmt.Fprintf(table, "\n%d cores. After each run every row was there, ksck was clean and Kudu's rebalancer moved nothing.\n", runtime.NumCPU())
	return table.Flush()
}
