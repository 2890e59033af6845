package v1alpha1_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func withPool(fields string) string { return "tserver: {pools: {a: {replicas: 1, " + fields + "}}}" }

func TestBadPoolsAreRefused(t *testing.T) {
	a := newAdmission(t)
	for spec, want := range map[string]string{
		"tserver: {pools: {ui: {replicas: 1}}}":             "a pool's name",
		"tserver: {pools: {zone-a: {replicas: 1}}}":         "a pool's name",
		"tserver: {pools: {y: {replicas: 1}}}":              "Quote a name",
		"tserver: {pools: {a: {zone: one}}}":                "replicas",
		"tserver: {replicas: 0, pools: {a: {replicas: 0}}}": "needs a tablet server",
		withPool("zone: 'one two'"):                         "zone",
		withPool("storage: {size: 50}"):                     "give it a unit",
	} {
		require.ErrorContains(t, a.admit(a.object("demo", spec), nil), want, spec)
	}
}

func TestAPoolsZoneAndDiskLayoutCannotBeEdited(t *testing.T) {
	a := newAdmission(t)
	for _, c := range [][2]string{
		{"", "zone: one"},
		{"zone: one", "zone: two"},
		{"", "storage: {storageClassName: fast}"},
		{"storage: {storageClassName: slow}", "storage: {storageClassName: fast}"},
		{"storage: {dataDisks: 1}", "storage: {dataDisks: 2}"},
		{"", "storage: {accessModes: [ReadWriteOncePod]}"},
		{"", "storage: {wal: {size: 1Gi}}"},
	} {
		from, to := a.object("demo", withPool(c[0])), a.object("demo", withPool(c[1]))
		require.ErrorContains(t, a.admit(to, from), "Add a pool", c)
		require.ErrorContains(t, a.admit(from, to), "Add a pool", c)
	}
}

func TestPoolsComeGoAndGrow(t *testing.T) {
	a := newAdmission(t)
	from := a.object("demo", withPool(""))
	for _, spec := range []string{
		"",
		withPool("storage: {size: 1Ti}"),
		"tserver: {replicas: 0, pools: {b: {replicas: 3, zone: one, storage: {dataDisks: 2, wal: {size: 1Gi}}}}}",
		"suspend: demo-tserver-a-0, " + withPool(""),
	} {
		require.NoError(t, a.admit(a.object("demo", spec), from), spec)
	}
}
