package v1alpha1_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const operationCRDPath = "../../config/crd/bases/kuduoperator.io_kuduoperations.yaml"

func TestBadOperationsAreRefusedWithTheCause(t *testing.T) {
	a := admissionOf(t, operationCRDPath)
	for spec, want := range map[string]string{
		"type: Reboot":  "Restart",
		"type: Replace": "needs replace.uuid",
		"type: Replace, replace: {uuid: demo-tserver-0}": "spec.replace.uuid",
		"type: Job":                             "needs job",
		"type: Job, job: {args: [a]}":           "needs a command",
		"type: Check, restart: {}":              "only with type Restart",
		"type: Check, check: {tables: ['a,b']}": "spec.check.tables",
		"type: Restart, restart: {role: master, server: demo-master-0}": "not both",
	} {
		require.ErrorContains(t, a.admit(a.object("op", "cluster: demo, "+spec), nil), want, spec)
	}
}

func TestAnOperationCanBeCancelledButNotChanged(t *testing.T) {
	a := admissionOf(t, operationCRDPath)
	for from, to := range map[string]string{
		"cluster: a, type: Rebalance":                              "cluster: b, type: Rebalance",
		"cluster: a, type: Check":                                  "cluster: a, type: Restart",
		"cluster: a, type: Restart, restart: {role: master}":       "cluster: a, type: Restart",
		"cluster: a, type: Job, job: {image: a, env: [{name: A}]}": "cluster: a, type: Job, job: {image: a, env: [{name: B}]}",
	} {
		require.ErrorContains(t, a.admit(a.object("op", to), a.object("op", from)), "Create another KuduOperation")
		require.NoError(t, a.admit(a.object("op", from+", cancel: true, ttlSecondsAfterFinished: 0"), a.object("op", from)))
	}
}
