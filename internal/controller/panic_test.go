package controller

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/plan"
)

func TestPanicBesideTheWorkersDoesNotHoldUpTheNextPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster := &tracked{}
		cluster.act(plan.Decision{Tasks: make([]plan.Task, 1)}, func() { panic("on purpose") })
		synctest.Wait()
		require.False(t, cluster.busy())
	})
}
