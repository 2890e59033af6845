package harness

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Nodes are the sandbox's nodes, each in a zone of its own.
var Nodes = []string{"node1", "node2", "node3"}

// TagImage gives one of the two Kudu images a further tag on every node.
func TagImage(t *testing.T, version, tag string) {
	t.Helper()
	for _, node := range Nodes {
		Ctr(t, node, "images", "tag", "--force", "localhost/kudu:"+version, "localhost/kudu:"+tag)
	}
}

// Ctr runs containerd's tool on a node.
func Ctr(t *testing.T, node string, args ...string) {
	t.Helper()
	Run(t, "ctr", append([]string{"--address", filepath.Join(sandbox, node, "containerd.sock"), "--namespace", "k8s.io"}, args...)...)
}

// SetZone labels a node with a zone, or with none, until the end of the test.
func SetZone(t *testing.T, node, zone string) {
	t.Helper()
	label := func(change string) {
		Run(t, "kubectl", "label", "--overwrite", "node", node, corev1.LabelTopologyZone+change)
	}
	t.Cleanup(func() { label("=zone-" + strings.TrimPrefix(node, "node")) })
	if zone == "" {
		label("-")
	} else {
		label("=" + zone)
	}
}

// Cordon keeps new pods off a node until RestoreNode or the end of the test.
func Cordon(t *testing.T, node string) {
	t.Helper()
	t.Cleanup(func() { RestoreNode(t, node) })
	Run(t, "kubectl", "cordon", node)
}

// Drain cordons a node and evicts its pods. Flags go to kubectl drain, whose error it returns.
func Drain(t *testing.T, node string, flags ...string) error {
	t.Helper()
	Cordon(t, node)
	_, err := Try("kubectl", append([]string{"drain", node, "--delete-emptydir-data"}, flags...)...)
	return err
}

// DeleteNode deletes a node until RestoreNode or the end of the test. Its
// pods run on for about a minute, until Kubernetes collects them.
func DeleteNode(t *testing.T, node string) {
	t.Helper()
	t.Cleanup(func() { RestoreNode(t, node) })
	Run(t, "kubectl", "delete", "node", node)
}

// RestoreNode brings a node back, with its volumes, and lets pods onto it.
func RestoreNode(t *testing.T, node string) {
	t.Helper()
	exists := func() error { return Client(t).Get(context.Background(), client.ObjectKey{Name: node}, &corev1.Node{}) }
	if exists() != nil {
		Run(t, "restart-kubelet", node)
		Eventually(t, node+" to register", exists)
	}
	Run(t, "kubectl", "uncordon", node)
	Run(t, "kubectl", "wait", "--for=condition=Ready", "--timeout", patience.String(), "node/"+node)
}
