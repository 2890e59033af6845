package harness

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// InstallChart installs helm-charts/kudu with Helm alone, and waits until every tserver has registered.
func InstallChart(t *testing.T, options ...Option) *Kudu {
	t.Helper()
	k, spec := resolve(t, options)
	values, err := yaml.Marshal(spec)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "values.yaml")
	require.NoError(t, os.WriteFile(file, values, 0o600))
	Run(t, "helm", "install", k.Name, RepoPath("helm-charts/kudu"), "--namespace", k.Namespace, "--values", file, "--wait")
	Eventually(t, "a clean ksck", k.checkKsck)
	return k
}
