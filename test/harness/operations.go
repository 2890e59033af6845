package harness

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// Ask creates a KuduOperation for the cluster, from a spec in YAML.
func (k *Kudu) Ask(name, spec string) {
	k.t.Helper()
	operation := &v1alpha1.KuduOperation{}
	operation.Name, operation.Namespace, operation.Spec.Cluster = name, k.Namespace, k.Name
	require.NoError(k.t, yaml.UnmarshalStrict([]byte(spec), &operation.Spec))
	require.NoError(k.t, k.kube.Create(k.t.Context(), operation))
}

// Cancel cancels a KuduOperation.
func (k *Kudu) Cancel(name string) {
	k.t.Helper()
	k.Kubectl("patch", "kuduop", name, "--type=merge", `--patch={"spec": {"cancel": true}}`)
}

// WaitForOperation waits until a KuduOperation is in the phase and says the text. It fails at once if it ends otherwise.
func (k *Kudu) WaitForOperation(name string, phase v1alpha1.OperationPhase, text string) v1alpha1.KuduOperationStatus {
	k.t.Helper()
	var status v1alpha1.KuduOperationStatus
	Eventually(k.t, "KuduOperation "+name, func() error {
		operation := &v1alpha1.KuduOperation{}
		k.Read(name, operation)
		if status = operation.Status; status.Phase == phase && strings.Contains(status.Message, text) {
			return nil
		}
		require.False(k.t, status.Phase.Finished(), "%s should be %s with %q, and is %s: %s", name, phase, text, status.Phase, status.Message)
		return fmt.Errorf("it is %s: %s", status.Phase, status.Message)
	})
	k.t.Logf("%s is %s: %s", name, status.Phase, status.Message)
	return status
}
