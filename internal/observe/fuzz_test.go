package observe

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

func FuzzClaimBelongsOnlyToTheServerThatItsNameSpells(f *testing.F) {
	for _, name := range []string{"data-0-demo-master-0", "wal-a-tserver-tserver-big-999", "data-1-demo-tserver-01", "data-0-demo-tserver-0\n"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if disk, server, ok := parseClaimName(name); ok {
			require.Equal(t, name, fmt.Sprintf("%s-%s-%s-%d", disk, server.cluster, server.group, server.ordinal))
			require.Less(t, server.ordinal, 1000)
			require.NotContains(t, []string{"master", "tserver"}, server.group.Pool())
		}
	})
}

// Half of a pool's settings would run its servers with another disk layout.
func FuzzPoolsRecordIsReadWholeOrNotAtAll(f *testing.F) {
	for _, note := range []string{`{"zone":"a","storage":{"size":"1Gi","dataDisks":2}}`, `{"zone":"a","storage":{"dataDisks":"2"}}`, `"text"`, "null", ""} {
		f.Add(note)
	}
	f.Fuzz(func(t *testing.T, note string) {
		var pool *v1alpha1.Pool
		if readNote(note, &pool); pool != nil {
			require.NoError(t, json.Unmarshal([]byte(note), &v1alpha1.Pool{}))
		}
	})
}
