//go:build e2e && full

package e2e

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/backup"
	"kuduoperator.io/kudu-operator/internal/plan"
	"kuduoperator.io/kudu-operator/internal/status"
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

func TestArgoCDHealthCheckKnowsOperationsAndBackups(t *testing.T) {
	t.Parallel()
	requireHealth := func(want, message string, typed any) {
		t.Helper()
		object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
		require.NoError(t, err)
		health, said := argoHealth(t, object)
		require.Equal(t, want, health)
		require.Contains(t, said, message)
	}
	created := metav1.ObjectMeta{Generation: 1}
	for phase, want := range map[v1alpha1.OperationPhase]string{opPending: "Progressing", opRunning: "Progressing", opSucceeded: "Healthy", opFailed: "Degraded", opCancelled: "Suspended"} {
		operation := &v1alpha1.KuduOperation{ObjectMeta: created}
		operation.Status, _ = status.OfOperation(plan.Verdict{Operation: operation, Phase: phase, Message: "why"})
		requireHealth(want, "why", operation)
	}
	for schedule, want := range map[string][2]string{"@daily": {"Progressing", "no KuduCluster"}, "never": {"Degraded", "spec.schedule"}} {
		kuduBackup := &v1alpha1.KuduBackup{ObjectMeta: created, Spec: v1alpha1.KuduBackupSpec{Schedule: schedule}}
		backup.OfBackup(kuduBackup).Decide(backup.World{})
		requireHealth(want[0], want[1], kuduBackup)
	}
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
