package admission_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/admission"
)

// The operator caches these kinds as Go types, so one object that does not decode would stop them for every cluster.
func FuzzAdmittedObjectCanBeDecoded(f *testing.F) {
	scheme := runtime.NewScheme()
	require.NoError(f, v1alpha1.AddToScheme(scheme))
	specs := map[string]string{
		"KuduOperation": `"type": "Job", "job": {"image": "a", "resources": {"limits": {"cpu": %s}}}`,
		"KuduBackup":    `"storage": {"claim": "a"}, "fullEvery": %s`,
		"KuduRestore":   `"backup": "a", "pointInTime": %s`,
	}
	kinds := map[string]*admission.Kind{}
	for name := range specs {
		var err error
		kinds[name], err = admission.Load(name)
		require.NoError(f, err)
	}
	for _, value := range []string{`"1.5Gi"`, `"1e1.5"`, `"1e-999999999"`, "2", `"99999h1m"`, `"2030-01-31T02:00:00+14:00"`, `"2030-02-30T24:00:60Z"`} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for name, spec := range specs {
			var object map[string]any
			text := fmt.Sprintf(`{"metadata": {"name": "a"}, "spec": {"cluster": "a", `+spec+"}}", value)
			if json.Unmarshal([]byte(text), &object) != nil || len(kinds[name].Create(t.Context(), object)) > 0 {
				continue
			}
			stored, err := json.Marshal(object)
			require.NoError(t, err)
			typed, err := scheme.New(v1alpha1.GroupVersion.WithKind(name))
			require.NoError(t, err)
			require.NoError(t, json.Unmarshal(stored, typed))
		}
	})
}
