package hook

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/placement"
	"kuduoperator.io/kudu-operator/internal/plan"
)

// Without a client every call panics, each in the goroutine that makes it.
func TestPanicInATaskOrTheMoverIsAFailureThatStatusShows(t *testing.T) {
	reading := cluster.Kudu{
		TServers: []cluster.TServer{{UUID: "a"}, {UUID: "b"}},
		Tablets:  []cluster.Tablet{{ID: "t", Leader: "a", Members: []cluster.Member{{UUID: "a", Voter: true}}}},
	}
	run := &plan.Run{Moves: []placement.Move{{Tablet: "t", From: "a", To: "b"}}, Limits: cluster.LimitsOf(v1alpha1.Rebalance{})}
	synctest.Test(t, func(t *testing.T) {
		h, s := &Hook{Acted: func() {}, Wake: func() {}}, &cluster.Snapshot{Generation: 1}
		h.Describe(s)
		h.Carry(t.Context(), t.Context(), reading, plan.Decision{Run: run, Tasks: []plan.Task{{Name: "Quiesce", Actions: []plan.Action{plan.Quiesce{}}}}})
		time.Sleep(2 * moverPatience)
		h.Describe(s)
		assert.Contains(t, s.Failures["Quiesce"], "a bug in the operator")
		assert.Contains(t, s.Failures[plan.MoverTask], "a bug in the operator")
		assert.Nil(t, s.Mover, "the next pass could not start another run")
	})
}
