package postrender

import (
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

func TestTheMarkChangesWithAGroupsFlagsAndKeepsTheSpecsNames(t *testing.T) {
	marks := func(values string) (master, tserver string) {
		_, rendered, err := run(renderChart(t, values), Input{})
		require.NoError(t, err)
		return rendered[cluster.MasterGroup].Flags[cluster.FlagsMarkFlag], rendered[cluster.BaseGroup].Flags[cluster.FlagsMarkFlag]
	}
	master, tserver := marks("tserver: {flags: {undefok: 'a,b', v: 1}}")
	require.Regexp(t, `^flags_digest_\w+$`, master)
	require.Regexp(t, `^a,b,flags_digest_\w+$`, tserver)

	sameMaster, otherTServer := marks("tserver: {flags: {undefok: 'a,b', v: 2}}")
	require.Equal(t, master, sameMaster)
	require.NotEqual(t, tserver, otherTServer)
}

func TestATServersMarkChangesWithItsListOfMasters(t *testing.T) {
	manifest := renderChart(t, "")
	mark := func(masters int) string {
		_, rendered, err := run(manifest, Input{Groups: map[cluster.GroupID]GroupInput{cluster.BaseGroup: {Start: cluster.Start{Masters: masters}}}})
		require.NoError(t, err)
		return rendered[cluster.BaseGroup].Flags[cluster.FlagsMarkFlag]
	}
	require.NotEqual(t, mark(2), mark(3))
}
