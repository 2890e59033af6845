//go:build e2e && full

package e2e

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/test/harness"
)

func TestArgoCDHealthCheckFollowsARealCluster(t *testing.T) {
	t.Parallel()
	c := harness.CreateCluster(t, small()...)
	requireHealth := func(want string, cluster *v1alpha1.KuduCluster) string {
		t.Helper()
		object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(cluster)
		require.NoError(t, err)
		health, message := argoHealth(t, object)
		require.Equal(t, want, health, "status: %+v", cluster.Status)
		return message
	}

	c.WaitForStep("StartServers")
	ready := c.WaitReady()
	creating := c.Get()
	creating.Status = c.Statuses()[0]
	requireHealth("Progressing", creating)
	creating.Status = ready
	requireHealth("Healthy", creating)

	// The answer to a patch has the new generation, and still the status that says Ready.
	patched := &unstructured.Unstructured{}
	require.NoError(t, patched.UnmarshalJSON([]byte(c.Kubectl("patch", "kudu", c.Name, "--type=merge", `--patch={"spec": {"paused": true}}`, "--output=json"))))
	health, _ := argoHealth(t, patched.Object)
	require.Equal(t, "Progressing", health)
	c.WaitForCondition(v1alpha1.ConditionReady, "Paused")
	requireHealth("Suspended", c.Get())

	c.Patch(`{paused: false, flags: {flagfile: /other}}`)
	c.WaitForStatus("a stall", func(status v1alpha1.KuduClusterStatus) bool {
		return meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled)
	})
	require.Contains(t, requireHealth("Degraded", c.Get()), "flagfile")

	c.Patch(`{hibernated: true, flags: {flagfile: null}}`)
	c.WaitForCondition(v1alpha1.ConditionReady, "Hibernated")
	requireHealth("Suspended", c.Get())

	// One that no operator has seen has no status at all.
	require.NoError(t, patched.UnmarshalJSON([]byte(harness.Run(t, "kubectl", "create", "--dry-run=server", "--output=json",
		"--namespace", harness.NewNamespace(t), "--filename", harness.RepoPath("config/samples/kuducluster.yaml")))))
	health, _ = argoHealth(t, patched.Object)
	require.Equal(t, "Progressing", health)
}

// argoHealth runs the check in Argo CD's Lua interpreter, with only the base library.
func argoHealth(t *testing.T, object map[string]any) (health, message string) {
	t.Helper()
	script, err := os.ReadFile(harness.RepoPath("config/argocd/health.lua"))
	require.NoError(t, err)
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	state.SetGlobal("obj", toLua(state, object))
	require.NoError(t, state.DoString(string(script)))
	result := state.Get(-1)
	return state.GetField(result, "status").String(), state.GetField(result, "message").String()
}

func toLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			table.RawSetString(key, toLua(state, item))
		}
		return table
	case []any:
		for _, item := range value {
			table.Append(toLua(state, item))
		}
		return table
	case string:
		return lua.LString(value)
	case int64:
		return lua.LNumber(value)
	case bool:
		return lua.LBool(value)
	}
	return lua.LNil
}
