package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/hook"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/internal/plan"
	"kuduoperator.io/kudu-operator/test/kudu/local"
)

const tunedFlag = "--max_moves_per_server=100"

// contender empties the draining tservers, which are in maintenance mode, and evens out the others.
type contender struct {
	name string
	run  func(ctx context.Context, c *local.Cluster, draining []string) (moves int, err error)
}

func stockRebalancer(flags ...string) contender {
	name := strings.Join(append([]string{"kudu cluster rebalance"}, flags...), " ")
	return contender{name, func(ctx context.Context, c *local.Cluster, draining []string) (int, error) {
		return c.Rebalance(ctx, append(drainFlags(draining), flags...)...)
	}}
}

func drainFlags(draining []string) []string {
	if len(draining) == 0 {
		return nil
	}
	return []string{"--ignored_tservers=" + strings.Join(draining, ","), "--move_replicas_from_ignored_tservers"}
}

// runOperator reads, plans and acts as the controller does, until a fresh reading leaves nothing to do.
func runOperator(ctx context.Context, c *local.Cluster, draining []string) (moved int, err error) {
	client := kudu.NewClient(local.Dial)
	defer client.Close()
	quiet := func(cluster.MoverProgress) {}
	again := func(err error) error {
		if err != nil {
			log.Print("planning again: ", err)
		}
		return errors.Join(errors.New("the operator has not finished"), err)
	}
	err = local.Await(ctx, func() error {
		reading := c.Read(ctx, client, observe.Detail{})
		if reading.Problem != "" {
			return errors.New(reading.Problem)
		}
		moves, err := plan.Moves(reading, draining)
		if err != nil {
			return err
		}
		if len(moves) > 0 || slices.ContainsFunc(reading.Tablets, moving) {
			moved += len(moves)
			return again(hook.MoveReplicas(ctx, client, reading, moves, quiet))
		}
		if handoffs := plan.Handoffs(reading); len(handoffs) > 0 {
			return again(hook.HandOffLeaders(ctx, client, reading, handoffs, quiet))
		}
		for _, tserver := range reading.TServers {
			if slices.Contains(draining, tserver.UUID) && tserver.Replicas > 0 {
				return fmt.Errorf("%s is not empty", tserver.Address)
			}
		}
		return nil
	})
	return moved, err
}

func moving(tablet cluster.Tablet) bool {
	return slices.ContainsFunc(tablet.Members, func(member cluster.Member) bool { return member.Leaving })
}
