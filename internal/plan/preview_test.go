package plan

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPreviewCountsTheMovesThatThePlanThenMakes(t *testing.T) {
	f := settled(t, 1, 4)
	for i := range 8 {
		f.addTablet("events", 1<<20, i%4, (i+1)%4, (i+2)%4)
	}
	f.Spec.TServer.Replicas = 6
	grown := New(f.Snapshot).Preview()
	require.Equal(t, []string{"ScaleOut"}, grown.Operations)
	require.Equal(t, []string{"demo-tserver-4", "demo-tserver-5"}, grown.Started)
	require.Equal(t, 8, grown.Replicas)
	require.Len(t, f.Kudu.TServers, 4, "the snapshot must stay as it was")

	f.Spec.TServer.Replicas = 3
	f.render(tserver, newTemplate)
	shrunk := New(f.Snapshot).Preview()
	require.Equal(t, []string{"ScaleIn", "Restart"}, shrunk.Operations)
	require.Equal(t, []string{"demo-tserver-3"}, shrunk.Removed)
	require.Len(t, shrunk.Restarts, 3)
	f.drain(3)
	require.Len(t, f.decide().Run.Moves, shrunk.Replicas)
	require.EqualValues(t, 6<<20, shrunk.Bytes)

	f.Spec.TServer.Replicas = 2
	refused := New(f.Snapshot).Preview()
	require.Equal(t, reasonTooFewTServers, refused.Refusals[0].Name)
	require.Empty(t, refused.Removed)
	require.Len(t, refused.Restarts, 4)
}
