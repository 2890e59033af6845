package plan

import (
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

func TestANewClaimIsLeftAloneUntilItIsBound(t *testing.T) {
	f := settled(t, 3, 3)
	claim := f.claim(tserver, 2)
	claim.Notes, claim.Bound, claim.Created = nil, false, f.Now
	require.Empty(t, f.notes(cluster.NoteFormat))

	claim.Bound = true
	require.Len(t, f.notes(cluster.NoteFormat), 1)

	claim.Bound, claim.Created = false, f.Now.Add(-bindingPatience)
	require.Len(t, f.notes(cluster.NoteFormat), 1, "one that is never bound")
}
