//go:build e2e

package olm

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func TestScorecardPasses(t *testing.T) {
	t.Parallel()
	bundle, image := filepath.Join(os.Getenv("KUDU_SANDBOX"), "olm", newer, "bundle"), registry+"/scorecard"
	shipped, err := os.ReadFile(filepath.Join(bundle, "tests/scorecard/config.yaml"))
	require.NoError(t, err)
	config := filepath.Join(t.TempDir(), "config.yaml")
	require.NoError(t, os.WriteFile(config, regexp.MustCompile(`image: \S+`).ReplaceAll(shipped, []byte("image: "+image)), 0o600))

	report := harness.Run(t, "operator-sdk", "scorecard", bundle, "--config", config, "--untar-image", image,
		"--namespace", harness.NewNamespace(t), "--pod-security=restricted", "--wait-time=4m")
	require.Equal(t, 6, strings.Count(report, "State: pass"), report)
}
