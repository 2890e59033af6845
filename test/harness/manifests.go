package harness

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

//go:embed bare.yaml.tpl
var bareTemplate string

// Manifest is a file that describes a cluster, which does not exist until Apply.
type Manifest struct {
	*Kudu
	path string
}

// Apply runs kubectl apply, and does not wait.
func (m Manifest) Apply() {
	m.t.Helper()
	m.Kubectl("apply", "--filename", m.path)
}

// ClusterManifest writes a KuduCluster.
func ClusterManifest(t *testing.T, options ...Option) Manifest {
	t.Helper()
	k, spec := resolve(t, options)
	return Manifest{k, writeYAML(t, map[string]any{
		"apiVersion": v1alpha1.GroupVersion.String(), "kind": "KuduCluster", "metadata": map[string]any{"name": k.Name}, "spec": spec,
	})}
}

// BareManifest writes plain StatefulSets and Services for the same servers, with the flags in the
// chart's ConfigMap. It leaves out those that name the chart's scripts, and the memory limits that those work out.
func BareManifest(t *testing.T, options ...Option) Manifest {
	t.Helper()
	k, spec := resolve(t, options)
	rendered := Run(t, Helm3, "template", k.Name, RepoPath("helm-charts/kudu"), "--namespace", k.Namespace,
		"--values", writeYAML(t, spec), "--show-only", "templates/configmaps.yaml")
	var config corev1.ConfigMap
	require.NoError(t, yaml.Unmarshal([]byte(rendered), &config))
	role := func(name, mastersFlag string, rpc, web int) map[string]any {
		flags := strings.Split(strings.TrimSpace(config.Data[name+".flags"]), "\n")
		flags = slices.DeleteFunc(flags, func(flag string) bool { return strings.Contains(flag, "/etc/kudu/") })
		servers := strings.Count(config.Data[name+"s"], ",") + 1
		values, _ := spec[name].(map[string]any)
		resources, err := json.Marshal(values["resources"])
		require.NoError(t, err)
		return map[string]any{
			"Name": name, "MastersFlag": mastersFlag, "RPC": rpc, "Web": web, "Flags": flags, "Servers": servers, "Resources": string(resources),
		}
	}
	image, _ := spec["image"].(map[string]any)
	var text strings.Builder
	require.NoError(t, template.Must(template.New("bare").Parse(bareTemplate)).Execute(&text, map[string]any{
		"Name": k.Name, "Namespace": k.Namespace, "Config": config.Data, "Image": fmt.Sprint(image["repository"], ":", image["tag"]),
		"Roles": []any{role("master", "master_addresses", 7051, 8051), role("tserver", "tserver_master_addrs", 7050, 8050)},
	}))
	return Manifest{k, writeTemporary(t, []byte(text.String()))}
}

func writeYAML(t *testing.T, value any) string {
	t.Helper()
	text, err := yaml.Marshal(value)
	require.NoError(t, err)
	return writeTemporary(t, text)
}

func writeTemporary(t *testing.T, text []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "manifest.yaml")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return path
}
