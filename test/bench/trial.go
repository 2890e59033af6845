package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/test/kudu/local"
)

type result struct {
	took  time.Duration
	moves int
	// bytes is the size of all replicas at the start, as Kudu estimates it.
	bytes   int64
	leaders []int
}

// compare loads one cluster, stops it, and gives each contender a copy of its disks.
func (b benchCase) compare(ctx context.Context, contenders []contender) (results []result, err error) {
	home, err := local.Home()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "kudu-bench-")
	if err != nil {
		return nil, err
	}
	c, seed := local.New(home, filepath.Join(dir, "live"), 1, b.from), filepath.Join(dir, "seed")
	defer func() {
		c.Stop()
		err = errors.Join(err, os.RemoveAll(dir))
	}()
	log.Printf("%v: loading", b)
	if err := b.data.load(ctx, c); err != nil {
		return nil, err
	}
	if err := os.Rename(c.Dir, seed); err != nil {
		return nil, err
	}
	for len(c.TServers) < b.to {
		c.AddTServer()
	}
	for _, contender := range contenders {
		log.Printf("%v: %s", b, contender.name)
		if err := restore(ctx, c, seed); err != nil {
			return nil, err
		}
		result, err := b.trial(ctx, c, contender)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", contender.name, err)
		}
		results = append(results, result)
	}
	return results, nil
}

func (d dataSet) table(i int) (name string, rows int) {
	return fmt.Sprint("table", i), (i + 1) * d.rows
}

// load leaves the cluster stopped.
func (d dataSet) load(ctx context.Context, c *local.Cluster) error {
	// Rows that have been flushed are copied as files, as most of a real table's are.
	c.TServerFlags = []string{"--flush_threshold_mb=4", "--maintenance_manager_polling_interval_ms=20", "--never_fsync"}
	defer func() {
		c.Stop()
		c.TServerFlags = nil
	}()
	if err := c.Start(ctx); err != nil {
		return err
	}
	for i := range d.tables {
		name, rows := d.table(i)
		if err := c.CreateTable(ctx, name, 3, d.tabletsPerTable); err != nil {
			return err
		}
		if err := c.Insert(ctx, name, 0, rows, fmt.Sprint("--string_len=", d.bytesPerRow)); err != nil {
			return err
		}
	}
	// Kudu places new tablets unevenly, and that is no part of scaling.
	if _, err := c.Rebalance(ctx, tunedFlag); err != nil {
		return err
	}
	_, err := c.AwaitHealthy(ctx)
	return err
}

func restore(ctx context.Context, c *local.Cluster, seed string) error {
	c.Stop()
	if err := os.RemoveAll(c.Dir); err != nil {
		return err
	}
	if output, err := exec.CommandContext(ctx, "cp", "-a", "--sparse=always", seed, c.Dir).CombinedOutput(); err != nil {
		return fmt.Errorf("copy the disks: %w: %s", err, output)
	}
	// Otherwise the contender would wait for this copy's writes.
	syscall.Sync()
	return c.Start(ctx)
}

func (b benchCase) trial(ctx context.Context, c *local.Cluster, contender contender) (r result, err error) {
	client := kudu.NewClient(local.Dial)
	defer client.Close()
	var draining []string
	for _, tserver := range c.TServers[b.to:] {
		draining = append(draining, tserver.UUID)
		if err := client.SetMaintenance(ctx, c.Masters[0].Address, tserver.UUID, true); err != nil {
			return r, err
		}
	}
	for _, tserver := range c.Read(ctx, client, observe.Detail{}).TServers {
		r.bytes += tserver.Bytes
	}
	start := time.Now()
	if r.moves, err = contender.run(ctx, c, draining); err != nil {
		return r, err
	}
	r.took = time.Since(start)
	r.leaders, err = b.verify(ctx, c, draining)
	return r, err
}

// verify has Kudu's tools judge the outcome, and returns how many tablets each remaining tserver leads.
func (b benchCase) verify(ctx context.Context, c *local.Cluster, draining []string) ([]int, error) {
	report, err := c.AwaitHealthy(ctx)
	if err != nil {
		return nil, err
	}
	leaders := make([]int, b.to)
	for _, tablet := range report.Tablets {
		for i, tserver := range c.TServers {
			if i >= b.to && slices.Contains(tablet.Config.Voters, tserver.UUID) {
				return nil, fmt.Errorf("tablet %s is still on %s", tablet.ID, tserver.Address)
			}
			if tablet.Config.Leader == tserver.UUID {
				leaders[i]++
			}
		}
	}
	for i := range b.data.tables {
		name, want := b.data.table(i)
		if rows, err := c.CountRows(ctx, name); err != nil || rows != want {
			return nil, errors.Join(fmt.Errorf("%s has %d of %d rows", name, rows, want), err)
		}
	}
	moves, err := c.Rebalance(ctx, drainFlags(draining)...)
	if moves > 0 {
		err = fmt.Errorf("the cluster was not even: Kudu's rebalancer then moved %d replicas", moves)
	}
	return leaders, err
}
