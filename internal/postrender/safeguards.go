package postrender

import (
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// fixedFields are those that no patch may change, by kind.
var fixedFields = map[string][]string{
	"": {"apiVersion", "kind", "metadata.name", "metadata.namespace", "metadata.ownerReferences", "metadata.finalizers"},
	"StatefulSet": {
		"spec.replicas", "spec.ordinals", "spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.updateStrategy",
		"spec.volumeClaimTemplates", "spec.persistentVolumeClaimRetentionPolicy", "spec.template.spec.readinessGates",
	},
	// Selectors and backends must not be turned on other people's pods. A Service's type needs an acknowledgement.
	"Service":             {"spec.selector", "spec.type"},
	"PodMonitor":          {"spec"},
	"HTTPRoute":           {"spec.rules"},
	"NetworkPolicy":       {"spec.podSelector"},
	"Ingress":             {"spec.rules", "spec.defaultBackend"},
	"ConfigMap":           {"data", "binaryData", "immutable"},
	"PodDisruptionBudget": {"spec"},
	"Job":                 {"spec.parallelism", "spec.completions", "spec.ttlSecondsAfterFinished"},
}

// addressFields make a server's address stable. The web UIs' Services are only for people.
var addressFields = []string{"spec.ports", "spec.publishNotReadyAddresses", "spec.clusterIP", "spec.clusterIPs", "spec.internalTrafficPolicy", "spec.ipFamilies"}

var (
	ownKey = regexp.MustCompile(`^(app\.kubernetes\.io/(name|instance|component|managed-by)$|(kuduoperator\.io|(meta\.)?helm\.sh)/)`)
	// The chart names its own containers, volumes and variables so.
	ownName = regexp.MustCompile(`^(kudu$|kudu-|data-\d+$|wal$|KUDU_|POD_)`)
	ownPath = regexp.MustCompile(`^/(var/lib/kudu|etc/kudu|etc/hosts)(/|$)`)
)

// touchedSafeguard names a part of an object that a patch must not have changed, or is empty.
func touchedSafeguard(before, after *unstructured.Unstructured) string {
	was, is := safeguards(before), safeguards(after)
	for _, name := range slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is))))) {
		if !reflect.DeepEqual(was[name], is[name]) {
			return name
		}
	}
	return ""
}

func safeguards(object *unstructured.Unstructured) map[string][]any {
	parts := map[string][]any{}
	keep := func(value any, format string, args ...any) {
		name := fmt.Sprintf(format, args...)
		parts[name] = append(parts[name], value)
	}
	fields := slices.Concat(fixedFields[""], fixedFields[object.GetKind()])
	if object.GetKind() == "Service" && !strings.HasSuffix(object.GetName(), "-ui") {
		fields = append(fields, addressFields...)
	}
	for _, name := range fields {
		keep(field(object.Object, strings.Split(name, ".")...), "%s", name)
	}
	for _, name := range []string{"metadata.labels", "metadata.annotations", "spec.template.metadata.labels", "spec.template.metadata.annotations"} {
		values, _ := field(object.Object, strings.Split(name, ".")...).(map[string]any)
		for key, value := range values {
			if ownKey.MatchString(key) {
				keep(value, "%s[%s]", name, key)
			}
		}
	}
	for _, volume := range filterOwn(entries(podTemplate(object), "spec", "volumes")) {
		keep(volume, "volume %s", volume["name"])
	}
	for _, container := range filterOwn(entries(podTemplate(object), "spec", "initContainers")) {
		keep(true, "init container %s", container["name"])
	}
	for _, container := range filterOwn(containers(object)) {
		for _, name := range []string{"image", "command", "args", "ports", "terminationMessagePath"} {
			keep(container[name], "the %s in container %s", name, container["name"])
		}
		for _, variable := range filterOwn(entries(container, "env")) {
			keep(variable, "variable %s in container %s", variable["name"], container["name"])
		}
		for _, mount := range entries(container, "volumeMounts") {
			if at := path.Join("/", fmt.Sprint(mount["mountPath"])); ownPath.MatchString(at) {
				keep(mount, "the mount at %s in container %s", at, container["name"])
			}
		}
	}
	return parts
}

func filterOwn(list []map[string]any) []map[string]any {
	return slices.DeleteFunc(list, func(entry map[string]any) bool { return !ownName.MatchString(fmt.Sprint(entry["name"])) })
}
