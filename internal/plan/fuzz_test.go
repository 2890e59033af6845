package plan

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

func FuzzVersionComesOnlyFromAnImagesTag(f *testing.F) {
	f.Add("1.18.1-ubuntu", uint8(17))
	f.Add("v1.9", uint8(0))
	f.Add("latest", uint8(255))
	f.Fuzz(func(t *testing.T, tag string, minor uint8) {
		if tagPattern.FindString(":"+tag) != ":"+tag || slices.Contains([]byte(tag), '@') {
			t.Skip("no tag")
		}
		for _, image := range []v1alpha1.Image{{Repository: "registry:1/kudu-1.5", Tag: tag}, {Repository: "kudu", Tag: tag, Digest: "sha256:1"}} {
			require.Equal(t, minorOf(tag), minorOfImage(image.Reference()))
		}
		require.Equal(t, int(minor), minorOf(fmt.Sprintf("1.%d.1-%s", minor, tag)))
	})
}

// A person, or a tool that restores claims, may leave anything in a record.
func FuzzSpoiltClaimRecordsCostAHealthyClusterNothing(f *testing.F) {
	f.Add("0,1,2", `{"version":1}`, "1.18.1", "id", "")
	f.Add("4, 0,0", "[", "1.99", "other", "t0")
	f.Add("0", "", "", "", "t9")
	f.Add("-1", "null", "latest", "id", "m0")
	f.Fuzz(func(t *testing.T, masters, format, version, id, maintenance string) {
		c := settled(t, 3, 3)
		c.addTablet("events", gib, 0, 1, 2)
		notes := c.claim(master, 0).Notes
		notes[cluster.NoteMasters], notes[cluster.NoteFormat], notes[cluster.NoteVersion], notes[cluster.NoteClusterID] = masters, format, version, id
		c.claim(tserver, 0).Notes[cluster.NoteMaintenance] = maintenance

		require.Empty(t, c.stopped())
		require.Empty(t, actions[DeleteClaim](c))
		require.Empty(t, actions[RemoveMaster](c))
		if held, stall := New(c.Snapshot).Hold(); stall == nil {
			require.False(t, held.MayFound)
			require.Subset(t, held.MasterList, []int{0, 1, 2})
			require.Equal(t, 3, held.TServers)
		}
	})
}
