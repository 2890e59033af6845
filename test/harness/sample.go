package harness

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// Sample merges the spec of a KuduCluster in config/samples over the spec.
func Sample(t *testing.T, name string) Option {
	t.Helper()
	text, err := os.ReadFile(RepoPath("config/samples/" + name))
	require.NoError(t, err)
	var sample struct {
		Spec json.RawMessage `json:"spec"`
	}
	require.NoError(t, yaml.Unmarshal(text, &sample))
	return Spec(string(sample.Spec))
}
