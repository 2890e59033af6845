package backup

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheDriversOwnTests(t *testing.T) {
	python := exec.CommandContext(t.Context(), "python3", "-B", "-m", "unittest", "--buffer", "tests/test_driver.py", "tests/test_progress.py")
	python.Dir = "driver"
	output, err := python.CombinedOutput()
	require.NoError(t, err, "%s", output)
}
