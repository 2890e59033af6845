package v1alpha1_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBadBackupsAndRestoresAreRefusedAtAdmission(t *testing.T) {
	const claim = "cluster: demo, storage: {claim: c}, "
	for kind, cases := range map[string]map[string]string{
		"kudubackups": {
			claim + "schedule: '@daily', retention: {days: 3}, spark: {executors: 2, serviceAccountName: s}": "",
			"cluster: demo, storage: {}":                                 "either claim or s3",
			"cluster: demo, storage: {claim: c, s3: {bucket: abc}}":      "either claim or s3",
			"cluster: demo, storage: {claim: c, path: a/../b}":           "storage.path",
			claim + "fullEvery: 7d":                                      "fullEvery",
			claim + "retention: {}":                                      "retention",
			claim + "retention: {chains: 0}":                             "retention.chains",
			claim + "spark: {executors: 2}":                              "need serviceAccountName",
			claim + "spark: {conf: {'--master': x}}":                     "starts with spark.",
			claim + "spark: {jars: ['https://a/b.jar,https://a/c.jar']}": "spark.jars",
		},
		"kudurestores": {
			"cluster: demo, backup: b, pointInTime: '2030-01-31T02:00:00+01:00'": "",
			"cluster: demo":     "either backup or storage",
			claim + "backup: b": "either backup or storage",
			// Go cannot decode this, and one such object would stop the operator from listing any.
			claim + "pointInTime: '2030-01-31t02:00:00z'": "pointInTime",
			claim + "pointInTime: '2030-02-31T02:00:00Z'": "pointInTime",
		},
	} {
		a := admissionOf(t, "../../config/crd/bases/kuduoperator.io_"+kind+".yaml")
		for spec, refusal := range cases {
			if err := a.admit(a.object("x", spec), nil); refusal == "" {
				assert.NoError(t, err, spec)
			} else {
				assert.ErrorContains(t, err, refusal, spec)
			}
		}
	}
}
