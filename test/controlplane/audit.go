package controlplane

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const auditedUser = "operator"

// Leader election is left out: it goes by the clock, whatever the clusters do.
const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules:
  - {level: None, namespaces: [` + home + `]}
  - {level: Metadata, users: [` + auditedUser + `]}
`

// Request is one request that the API server received from the operator.
type Request struct {
	Verb string `json:"verb"`
	URI  string `json:"requestURI"`
}

// Writes says whether the request asks for a change, even if it is a dry run or changes nothing.
func (r Request) Writes() bool {
	return !slices.Contains([]string{"get", "list", "watch"}, r.Verb)
}

// auditLog follows the API server's own record of requests.
type auditLog struct {
	lines *bufio.Reader
	// partial is the start of a line that is still being written.
	partial []byte
}

func newAuditLog(t *testing.T, flags *envtest.Arguments) *auditLog {
	t.Helper()
	policy := filepath.Join(t.TempDir(), "policy.yaml")
	require.NoError(t, os.WriteFile(policy, []byte(auditPolicy), 0o600))
	file, err := os.Create(filepath.Join(t.TempDir(), "audit.log"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, file.Close()) })
	// The size, in MB, keeps the log from being rotated.
	flags.Set("audit-policy-file", policy).Set("audit-log-path", file.Name()).Set("audit-log-maxsize", "10000")
	return &auditLog{lines: bufio.NewReader(file)}
}

// news returns the requests since the last call.
func (a *auditLog) news(t *testing.T) []Request {
	t.Helper()
	var requests []Request
	for {
		line, err := a.lines.ReadBytes('\n')
		if a.partial = append(a.partial, line...); errors.Is(err, io.EOF) {
			return requests
		}
		var request Request
		require.NoError(t, errors.Join(err, json.Unmarshal(a.partial, &request)))
		requests, a.partial = append(requests, request), nil
	}
}
