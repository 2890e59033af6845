package local

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
)

func (c *Cluster) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(c.Home, "bin", program), args...)
	cmd.Env = append(os.Environ(),
		"LD_LIBRARY_PATH="+filepath.Join(c.Home, "lib"),
		"SASL_PATH="+filepath.Join(c.Home, "lib", "sasl2"),
		"KUDU_USER_NAME=kudu")
	cmd.Env = append(cmd.Env, c.Env...)
	return cmd
}

// Command prepares a run of Kudu's command-line tool.
func (c *Cluster) Command(ctx context.Context, args ...string) *exec.Cmd {
	return c.command(ctx, "kudu", args...)
}

// Kudu runs Kudu's command-line tool and returns its standard output.
func (c *Cluster) Kudu(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := c.Command(ctx, args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("kudu %v: %w\n%s", args, err, stderr.Bytes()[max(0, stderr.Len()-2000):])
	}
	return string(output), err
}

// number runs the tool and returns the number that pattern's group finds in its output.
func (c *Cluster) number(ctx context.Context, pattern string, args ...string) (int, error) {
	output, err := c.Kudu(ctx, args...)
	if err != nil {
		return 0, err
	}
	match := regexp.MustCompile(pattern).FindStringSubmatch(output)
	if match == nil {
		return 0, fmt.Errorf("kudu %v did not print %q:\n%s", args, pattern, output)
	}
	return strconv.Atoi(match[1])
}

// CreateTable makes a table of a key and a text, with buckets tablets in each range that splits make.
func (c *Cluster) CreateTable(ctx context.Context, name string, replicas, buckets int, splits ...int) error {
	table, err := TableDefinition(name, replicas, buckets, splits...)
	if err == nil {
		_, err = c.Kudu(ctx, "table", "create", c.MasterList(), table)
	}
	return err
}

// TableDefinition describes CreateTable's table to `kudu table create`.
func TableDefinition(name string, replicas, buckets int, splits ...int) (string, error) {
	type object = map[string]any
	points := []object{}
	for _, split := range splits {
		points = append(points, object{"split_values": []string{strconv.Itoa(split)}})
	}
	key := []string{"key"}
	partition := object{"range_partition": object{"columns": key, "range_splits": points}}
	if buckets > 1 {
		partition["hash_partitions"] = []object{{"columns": key, "num_buckets": buckets}}
	}
	table, err := json.Marshal(object{
		"table_name":   name,
		"num_replicas": replicas,
		"schema": object{"key_column_names": key, "columns": []object{
			{"column_name": "key", "column_type": "INT64"},
			{"column_name": "text", "column_type": "STRING", "encoding": "PLAIN_ENCODING"},
		}},
		"partition": partition,
	})
	return string(table), err
}

// Insert writes rows with keys from first on, and fails unless Kudu acknowledges every one. flags go to loadgen.
func (c *Cluster) Insert(ctx context.Context, table string, first, rows int, flags ...string) error {
	_, err := c.Kudu(ctx, append([]string{
		"perf", "loadgen", c.MasterList(), "--table_name=" + table, "--num_threads=1", "--show_first_n_errors=3",
		fmt.Sprint("--seq_start=", first), fmt.Sprint("--num_rows_per_thread=", rows),
	}, flags...)...)
	return err
}

// CountRows scans a table at its leaders.
func (c *Cluster) CountRows(ctx context.Context, table string) (int, error) {
	return c.number(ctx, `Total count (\d+)`, "--row_count_only", "--replica_selection=LEADER", "--", "table", "scan", c.MasterList(), table)
}
