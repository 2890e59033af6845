package release

import (
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"
)

func TestARecordIsWhatHelmWouldWriteLessTheChartsSources(t *testing.T) {
	record := release.Mock(&release.MockReleaseOptions{Name: "demo", Namespace: "data", Version: 7})
	record.Labels = ownerLabels()
	ours, err := secretOf("ours", record, "createdAt")
	require.NoError(t, err)
	secrets := fake.NewClientset(ours).CoreV1().Secrets("data")
	helm := driver.NewSecrets(secrets)
	require.NoError(t, helm.Create("theirs", record))

	theirs, err := secrets.Get(t.Context(), "theirs", metav1.GetOptions{})
	require.NoError(t, err)
	require.NotEmpty(t, ours.Labels["createdAt"])
	theirs.Labels["createdAt"] = ours.Labels["createdAt"]
	require.Equal(t, theirs.Labels, ours.Labels)
	require.Equal(t, theirs.Type, ours.Type)

	want, err := helm.Get("theirs")
	require.NoError(t, err)
	got, err := helm.Get("ours")
	require.NoError(t, err)
	require.NotEmpty(t, want.Chart.Templates)
	want.Chart.Templates = nil
	require.Equal(t, want, got)
}
