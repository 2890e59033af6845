package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

func withFlag(value string) func(*cluster.Start) {
	return func(start *cluster.Start) {
		start.Flags, start.AskedFlags = map[string]string{"a": value, cluster.FlagsMarkFlag: cluster.FlagsMarkPrefix + value}, []string{"a"}
	}
}

// restartedWith has a pod that was created with the flag at 1, and whose container has since read another value.
func restartedWith(t *testing.T, read, wanted string) fixture {
	f := settled(t, 1, 1)
	withFlag("1")(&f.pod(tserver, 0).Started)
	f.render(tserver, withFlag(wanted))
	f.AskedFlags, f.Kudu.TServers[0].FlagsMark = []string{"a"}, cluster.FlagsMarkPrefix+read
	return f
}

func TestFlagEditThatAContainerReadDoesNotOutlastItsReversal(t *testing.T) {
	require.Nil(t, restartedWith(t, "1", "1").decide().Plan)
	require.Equal(t, []string{"evict demo-tserver-0"}, quiesced(restartedWith(t, "2", "1")).stopped())

	f := restartedWith(t, "2", "1")
	f.pod(tserver, 0).Since = f.Now
	require.Nil(t, f.decide().Plan, "the reading may be of an earlier start")

	f = restartedWith(t, "2", "1")
	f.Kudu.TServers[0].FlagsMark = "set_by_the_image"
	require.Nil(t, f.decide().Plan, "no restart would change that")
}

func TestContainerThatReadTheNewFlagsIsStampedAndNotRestarted(t *testing.T) {
	f := restartedWith(t, "2", "2")
	require.Nil(t, f.decide().Plan)
	require.Equal(t, []NotePod{{f.Server(tserver, 0), cluster.PodStart, toJSON(f.Rendered[tserver])}}, actions[NotePod](f))
}

func quiesced(f fixture) fixture {
	f.pod(tserver, 0).QuiescedAt = f.Now
	return f
}

func TestNewPodIsNotJudgedByItsPredecessorsFlags(t *testing.T) {
	f := settled(t, 1, 1)
	f.Kudu.TServers[0].FlagsMark = cluster.FlagsMarkPrefix + "old"
	require.NotNil(t, f.decide().Plan)

	pod := f.pod(tserver, 0)
	pod.Created = f.Kudu.ReadAt.Add(-900 * time.Millisecond)
	pod.Since = pod.Created
	require.Nil(t, f.decide().Plan)
}
