package status

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/plan"
)

func TestStatusOfTheLargestClusterFitsIntoEtcdWhileEveryServerCrashes(t *testing.T) {
	s, decision := ready(t)
	for ordinal := range 1005 {
		decision.Servers = append(decision.Servers, v1alpha1.ServerStatus{
			Name: fmt.Sprintf("%055d", ordinal), State: "CatchingUp", UUID: strings.Repeat("f", 32), Location: strings.Repeat("z", 64),
			Replicas: new(int32(10_000)), Leaders: new(int32(10_000)), Bytes: new(int64(1 << 45)), Message: strings.Repeat("last words ", 370),
		})
	}
	next, _ := Next(s, cluster.Held{}, decision, nil, nil)
	text, err := json.Marshal(next)
	require.NoError(t, err)
	// The spec and the managed fields share etcd's 1.5 MiB.
	require.Less(t, len(text), 600<<10)
}

type recorderFunc func(action string)

func (f recorderFunc) Eventf(_, _ runtime.Object, _, _, action, _ string, _ ...any) { f(action) }

func TestEventAboutATableInAnyLettersFitsTheAPIServersLimit(t *testing.T) {
	var action string
	Record(recorderFunc(func(said string) { action = said }), nil, []plan.Event{{Message: "Table " + strings.Repeat("表", 85)}})
	require.Contains(t, action, "Table 表")
	require.LessOrEqual(t, len(action), 128)
	require.True(t, utf8.ValidString(action))
}
