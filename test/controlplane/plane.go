// Package controlplane runs an operator against an etcd and a kube-apiserver of its own, and accounts for
// what it uses. No controller, scheduler or kubelet runs, so no pod starts. Both servers listen on loopback.
package controlplane

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"kuduoperator.io/kudu-operator/test/harness"
)

// home is the operator's namespace. It holds only the lease and that lease's events.
const home = "kudu-operator-system"

// Plane is a running API server with the project's CRDs.
type Plane struct {
	// Client has an administrator's rights. Its requests are not counted.
	Client client.WithWatch
	// Kubeconfig is the path of the operator's credentials.
	Kubeconfig string

	t     *testing.T
	audit *auditLog
}

// Start starts the servers that are on PATH, until the test ends. Each edit is applied to every CRD.
func Start(t *testing.T, edits ...func(*apiextensionsv1.CustomResourceDefinition)) *Plane {
	t.Helper()
	log.SetLogger(logr.Discard())
	server, err := exec.LookPath("kube-apiserver")
	require.NoError(t, err, "run this in hack/sandbox, which has Kubernetes' programs")
	crds := envtest.CRDInstallOptions{Paths: []string{harness.RepoPath("config/crd/bases")}, ErrorIfPathMissing: true}
	require.NoError(t, envtest.ReadCRDFiles(&crds))
	for _, crd := range crds.CRDs {
		for _, edit := range edits {
			edit(crd)
		}
	}
	environment := &envtest.Environment{
		BinaryAssetsDirectory:    filepath.Dir(server),
		UseExistingCluster:       new(false),
		CRDInstallOptions:        envtest.CRDInstallOptions{CRDs: crds.CRDs, MaxTime: 5 * time.Minute},
		ControlPlaneStartTimeout: 5 * time.Minute,
		ControlPlaneStopTimeout:  5 * time.Minute,
	}
	p := &Plane{t: t, Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	flags := environment.ControlPlane.GetAPIServer().Configure().
		Set("service-cluster-ip-range", "10.0.0.0/16").
		Set("enable-priority-and-fairness", "false").
		// There is no default route to take an address from.
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none")
	p.audit = newAuditLog(t, flags)
	config, err := environment.Start()
	t.Cleanup(func() { require.NoError(t, environment.Stop()) })
	require.NoError(t, err)

	user, err := environment.AddUser(envtest.User{Name: auditedUser, Groups: []string{"system:masters"}}, nil)
	require.NoError(t, err)
	kubeconfig, err := user.KubeConfig()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(p.Kubeconfig, kubeconfig, 0o600))
	p.Client, err = client.NewWithWatch(config, client.Options{})
	require.NoError(t, err)
	p.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: home}})
	return p
}

// Create creates an object.
func (p *Plane) Create(object client.Object) {
	p.t.Helper()
	require.NoError(p.t, p.Client.Create(p.t.Context(), object))
}

// In returns the same servers for a subtest, with which the operators that it runs end.
func (p Plane) In(t *testing.T) *Plane {
	p.t = t
	return &p
}

// Delete deletes an object, also in a test's clean-up.
func (p *Plane) Delete(object client.Object) {
	p.t.Helper()
	require.NoError(p.t, p.Client.Delete(context.Background(), object))
}
