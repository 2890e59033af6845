package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Kudu is a release of the chart, whether the operator or Helm made it. Its
// helpers ask Kubernetes and Kudu's own tools, never the operator's status.
type Kudu struct {
	Name      string
	Namespace string

	t    *testing.T
	kube client.WithWatch
}

// Read reads an object in the cluster's namespace.
func (k *Kudu) Read(name string, into client.Object) {
	k.t.Helper()
	require.NoError(k.t, k.kube.Get(k.t.Context(), client.ObjectKey{Namespace: k.Namespace, Name: name}, into))
}

// Kubectl runs kubectl in the cluster's namespace.
func (k *Kudu) Kubectl(args ...string) string {
	k.t.Helper()
	return Run(k.t, "kubectl", append([]string{"--namespace", k.Namespace}, args...)...)
}

// MasterAddresses returns what the connection ConfigMap tells applications.
func (k *Kudu) MasterAddresses() string {
	k.t.Helper()
	masters, err := k.masterAddresses()
	require.NoError(k.t, err)
	return masters
}

func (k *Kudu) masterAddresses() (string, error) {
	connection := &corev1.ConfigMap{}
	err := k.kube.Get(context.Background(), client.ObjectKey{Namespace: k.Namespace, Name: k.Name + "-connection"}, connection)
	return connection.Data["masterAddresses"], err
}

// Host returns the name under which a server's pod is registered.
func (k *Kudu) Host(pod string) string {
	return fmt.Sprintf("%s.%s.svc.cluster.local", pod, k.Namespace)
}

// CLI runs `kudu GROUP COMMAND MASTERS ARGS...`. For other forms, use Run.
func (k *Kudu) CLI(group, command string, args ...string) string {
	k.t.Helper()
	return Run(k.t, "kudu", append([]string{group, command, k.MasterAddresses()}, args...)...)
}

// Table is a table that a Writer can use, partitioned by a hash of its key.
type Table struct {
	Name string
	// Replicas is the replication factor. Zero leaves it to Kudu.
	Replicas int
	// Tablets is at least two.
	Tablets int
}

// CreateTable creates the table.
func (k *Kudu) CreateTable(table Table) {
	k.t.Helper()
	type object = map[string]any
	definition := object{
		"table_name": table.Name,
		"schema": object{
			"columns":          []object{{"column_name": "key", "column_type": "INT64"}, {"column_name": "value", "column_type": "STRING"}},
			"key_column_names": []string{"key"},
		},
		"partition": object{"hash_partitions": []object{{"columns": []string{"key"}, "num_buckets": table.Tablets}}},
	}
	if table.Replicas > 0 {
		definition["num_replicas"] = table.Replicas
	}
	text, err := json.Marshal(definition)
	require.NoError(k.t, err)
	k.CLI("table", "create", string(text))
}
