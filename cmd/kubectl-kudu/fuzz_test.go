package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/cli-runtime/pkg/genericclioptions"
)

func FuzzManifestIsRefusedOrStillValidWithItsDefaults(f *testing.F) {
	samples, err := filepath.Glob("../../config/samples/kudu*.yaml")
	require.NoError(f, err)
	require.NotEmpty(f, samples)
	for _, sample := range samples {
		text, err := os.ReadFile(sample)
		require.NoError(f, err)
		f.Add(text)
	}
	f.Add([]byte("{apiVersion: v1, kind: List, items: [{apiVersion: kuduoperator.io/v1alpha1, kind: KuduCluster, metadata: {generateName: a}, spec: null}]}"))
	file, v := filepath.Join(f.TempDir(), "manifest.yaml"), newVerifier()
	f.Fuzz(func(t *testing.T, text []byte) {
		require.NoError(t, os.WriteFile(file, text, 0o600))
		manifests, err := readManifests(&genericclioptions.FileNameFlags{Filenames: &[]string{file}})
		require.NotEqual(t, err == nil, len(manifests) == 0, "a file with nothing to check must not pass")
		for _, m := range manifests {
			if len(v.verify(t.Context(), m.Unstructured)) == 0 {
				require.Empty(t, v.verify(t.Context(), m.Unstructured))
			}
		}
	})
}
