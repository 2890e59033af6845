package postrender

import (
	"slices"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// probeWithoutScript has the kubelet itself make the one request that the chart's startup probe makes under
// the operator. Running a script in each container every second takes the processors from servers that start.
func probeWithoutScript(m *manifest) error {
	for _, set := range m.statefulSets() {
		for _, container := range containers(set) {
			command, _ := field(container, "startupProbe", "exec", "command").([]any)
			request := field(container, "readinessProbe", "httpGet")
			if container["name"] == cluster.ContainerName && slices.Contains(command, any("/etc/kudu/started.sh")) && request != nil {
				probe, _ := container["startupProbe"].(map[string]any)
				delete(probe, "exec")
				probe["httpGet"] = request
			}
		}
	}
	return nil
}
