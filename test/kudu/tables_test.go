//go:build kudu

package kudu_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/hook"
	"kuduoperator.io/kudu-operator/test/kudu/local"
)

func TestTablesOfAnyNameAreReadAndMoved(t *testing.T) {
	f := describe(t, 1, 1).start()
	for _, name := range local.OddTableNames {
		require.NoError(t, f.CreateTable(f.ctx, name, 1, 1))
		require.NoError(t, f.Insert(f.ctx, name, 0, 10))
	}
	// Kudu takes half of an emoji for UTF-8, and protobuf does not.
	const halfEmoji = "half \xed\xa0\xbe"
	require.NoError(t, f.CreateTable(f.ctx, "half", 1, 1))
	f.kudu("table", "rename_table", f.MasterList(), "half", halfEmoji)

	target := f.grow()
	reading := f.settled()
	for _, name := range append(local.OddTableNames, strings.ToValidUTF8(halfEmoji, "\ufffd")) {
		require.Len(t, tabletsOf(reading, name), 1, name)
	}
	require.NoError(t, hook.MoveReplicas(f.ctx, f.client, reading, movesOff(reading, f.TServers[0], target), defaultLimits, ignoreProgress))
	f.requireReplicas(f.TServers[0], 0)
	for _, name := range local.OddTableNames {
		f.requireRows(name, 10)
	}
}
