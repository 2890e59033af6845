package harness

import (
	"os"
	"path/filepath"
	"syscall"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

// Claims returns the cluster's claims by name, such as data-0-demo-tserver-2.
func (k *Kudu) Claims() map[string]corev1.PersistentVolumeClaim {
	k.t.Helper()
	list := &corev1.PersistentVolumeClaimList{}
	k.list(list)
	claims := map[string]corev1.PersistentVolumeClaim{}
	for _, claim := range list.Items {
		claims[claim.Name] = claim
	}
	return claims
}

// ClaimFolder returns the folder that a claim's pod has mounted.
func (k *Kudu) ClaimFolder(name string) string {
	k.t.Helper()
	claim := &corev1.PersistentVolumeClaim{}
	k.Read(name, claim)
	require.NotEmpty(k.t, claim.Spec.VolumeName, "claim %s is not bound", name)
	return filepath.Join(sandbox, "volumes", claim.Spec.VolumeName)
}

// WipeClaim empties a claim. A server that is using it goes on until KillServer or its next file.
func (k *Kudu) WipeClaim(name string) {
	k.t.Helper()
	folder := k.ClaimFolder(name)
	// A running server can add a file to a folder that is being removed.
	Eventually(k.t, "an empty claim", func() error {
		_, err := Try("find", folder, "-mindepth", "1", "-not", "-name", "lost+found", "-delete")
		return err
	})
}

// FillClaim uses up a claim of ClassSizeEnforced except for some bytes, until free is called.
func (k *Kudu) FillClaim(name string, leave int64) (free func()) {
	k.t.Helper()
	// Any other class would fill the machine's own disk.
	require.Equal(k.t, new(ClassSizeEnforced), k.Claims()[name].Spec.StorageClassName)
	folder := k.ClaimFolder(name)
	var disk syscall.Statfs_t
	require.NoError(k.t, syscall.Statfs(folder, &disk))
	filler := filepath.Join(folder, "filler")
	size := int64(disk.Bavail)*int64(disk.Bsize) - leave //nolint:unconvert // Bsize's type depends on the system.
	if err := os.WriteFile(filler, make([]byte, size), 0o600); err != nil {
		// The server took some of the room meanwhile.
		require.ErrorIs(k.t, err, syscall.ENOSPC)
	}
	return func() { require.NoError(k.t, os.RemoveAll(filler)) }
}
