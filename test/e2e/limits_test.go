//go:build e2e && full

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/test/harness"
)

func TestAPIServerAdmitsEachLimitAndRefusesOneMore(t *testing.T) {
	t.Parallel()
	namespace := harness.NewNamespace(t)
	series := func(entry string, count int) string {
		var entries strings.Builder
		for i := range count {
			fmt.Fprintf(&entries, entry+",", i)
		}
		return entries.String()
	}
	spec := func(format string, value any) string {
		return "metadata: {name: a}\nspec: {" + fmt.Sprintf(format, value) + "}"
	}
	for _, limit := range []struct {
		most   int
		object func(count int) string
	}{
		{1000, func(n int) string { return spec("tserver: {replicas: 1, pools: {a: {replicas: %d}}}", n-1) }},
		{16, func(n int) string { return spec("tserver: {pools: {%s}}", series("p%d: {replicas: 1}", n)) }},
		{256, func(n int) string { return spec("flags: {%s}", series("f%d: 1", n)) }},
		{4096, func(n int) string { return spec("flags: {a: %s}", strings.Repeat("a", n)) }},
		{16384, func(n int) string { return spec("patches: [{target: {kind: Job}, patch: %s}]", strings.Repeat("a", n)) }},
		{31, func(n int) string { return "metadata: {name: " + strings.Repeat("a", n) + "}" }},
	} {
		create := func(count int) error {
			file := filepath.Join(t.TempDir(), "cluster.yaml")
			require.NoError(t, os.WriteFile(file, []byte("apiVersion: kuduoperator.io/v1alpha1\nkind: KuduCluster\n"+limit.object(count)), 0o600))
			_, err := harness.Try("kubectl", "create", "--dry-run=server", "--namespace", namespace, "--filename", file)
			return err
		}
		require.NoError(t, create(limit.most))
		require.ErrorContains(t, create(limit.most+1), fmt.Sprintf(" %d", limit.most))
	}
}
