//go:build full

package release

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"kuduoperator.io/kudu-operator/internal/postrender"
)

// largestValues has the most servers, pools, disks and flags, with outside addresses and text that does not compress.
func largestValues(t *testing.T, managed bool) map[string]any {
	values, err := chartutil.ReadValues([]byte(`
master: {replicas: 5}
tserver: {replicas: 8, storage: {dataDisks: 32}}
external: {type: LoadBalancer, domain: kudu.example.com, allowUnauthenticated: true}`))
	require.NoError(t, err)
	pools, flags, annotations, locations := map[string]any{}, map[string]any{}, map[string]any{}, map[string]any{}
	for i := range 16 {
		pool := fmt.Sprintf("pool%08d", i)
		pools[pool] = map[string]any{"replicas": 62, "zone": fmt.Sprint("zone-", i%3)}
		for ordinal := range 62 {
			locations[fmt.Sprintf("%s-tserver-%s-%d", longestName, pool, ordinal)] = fmt.Sprint("/zone-", i%3)
		}
	}
	for i := range 256 {
		flags[fmt.Sprint("maintenance_manager_num_threads_", i)] = i
	}
	for i := range 64 {
		annotations[fmt.Sprintf("example.com/annotation-number-%08d", i)] = rand.Text()
	}
	values["tserver"].(map[string]any)["pools"], values["flags"], values["commonAnnotations"] = pools, flags, annotations
	if managed {
		values["operator"] = map[string]any{"managed": true, "locations": locations}
	}
	return values
}

var longestName = strings.Repeat("n", 31)

func TestTheLargestClusterFitsIntoAReleaseRecord(t *testing.T) {
	for _, managed := range []bool{true, false} {
		source, err := BuiltInChart()
		require.NoError(t, err)
		install := action.NewInstall(&action.Configuration{Log: t.Logf})
		install.ReleaseName, install.Namespace, install.DryRun, install.ClientOnly = longestName, "analytics", true, true
		install.KubeVersion = &chartutil.KubeVersion{Version: "v1.34.0", Major: "1", Minor: "34"}
		record, err := install.Run(source, largestValues(t, managed))
		require.NoError(t, err)

		var secret *corev1.Secret
		if managed {
			objects, _, err := postrender.Run(postrender.Input{Name: longestName, Namespace: "analytics"}, strings.NewReader(record.Manifest))
			require.NoError(t, err)
			manifest, err := manifestOf(objects)
			require.NoError(t, err)
			record.Manifest = manifest.String()
			secret, err = secretOf("record", record, "createdAt")
			require.NoError(t, err)
		} else {
			secrets := fake.NewClientset().CoreV1().Secrets("analytics")
			require.NoError(t, driver.NewSecrets(secrets).Create("record", record))
			secret, err = secrets.Get(t.Context(), "record", metav1.GetOptions{})
			require.NoError(t, err)
		}
		t.Logf("operator: %t; manifest: %d KiB; record: %d KiB", managed, len(record.Manifest)>>10, len(secret.Data["release"])>>10)
		require.Less(t, len(secret.Data["release"]), corev1.MaxSecretSize)
	}
}
