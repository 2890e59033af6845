package controller

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/plan"
)

func TestATaskThatHangsHoldsUpOnlyItsOwnCluster(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		woken, answer := 0, make(chan struct{})
		cluster := &tracked{wake: func() { woken++ }}
		decision := plan.Decision{Tasks: make([]plan.Task, 1)}

		cluster.act(decision, func() { <-answer })
		require.True(t, cluster.busy())
		close(answer)
		synctest.Wait()
		require.Equal(t, 1, woken, "the pass that was left out must follow")
		require.False(t, cluster.busy())

		cluster.act(decision, func() {})
		synctest.Wait()
		require.Equal(t, 1, woken, "a task that is repeated on each pass would spin")
	})
}
