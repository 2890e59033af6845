package release

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
	"k8s.io/apimachinery/pkg/runtime"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/postrender"
)

// Override returns a copy of a spec with the watch's overrideValues set. The
// library would set them only for Helm, and the plan would work from other counts.
func (w Watch) Override(spec map[string]any) (map[string]any, error) {
	spec = runtime.DeepCopyJSON(spec)
	for _, key := range slices.Sorted(maps.Keys(w.OverrideValues)) {
		if err := strvals.ParseInto(key+"="+w.OverrideValues[key], spec); err != nil {
			return nil, fmt.Errorf("overrideValues %q: %w", key, err)
		}
	}
	return spec, nil
}

// Values returns the chart's values: the spec, and what the operator holds apart from it.
func Values(spec map[string]any, held cluster.Held, operatorNamespace string) map[string]any {
	values := runtime.DeepCopyJSON(spec)
	// Helm's schema check takes no other kind of list.
	var masterList []any
	for _, ordinal := range held.MasterList {
		masterList = append(masterList, ordinal)
	}
	operator := map[string]any{
		"managed":          true,
		"namespace":        operatorNamespace,
		"masters":          held.Masters,
		"masterServices":   held.MasterServices,
		"masterList":       masterList,
		"publishedMasters": held.PublishedMasters,
		"mayFound":         held.MayFound,
		"mayJoin":          held.MayJoin,
		"rebalanceRun":     held.RebalanceRun,
		"tservers":         held.TServers,
		"tserverServices":  held.TServerServices,
		"targetTservers":   held.TargetTServers,
	}
	for role, image := range held.Images {
		operator[string(role)+"Image"] = image
	}
	assigned := map[string]any{}
	for pod, to := range held.Assigned {
		assigned[pod] = map[string]any{"host": to.Host, "nodePort": to.NodePort}
	}
	operator["assigned"] = assigned
	addPools(values["tserver"].(map[string]any), operator, held)
	values["operator"] = operator
	return values
}

// PostRenderInput returns what the post-renderer needs from a snapshot.
func PostRenderInput(s *cluster.Snapshot, held cluster.Held) (postrender.Input, error) {
	input := postrender.Input{Name: s.Name, Namespace: s.Namespace, Groups: map[cluster.GroupID]postrender.GroupInput{}, Patches: s.Spec.Patches}
	for _, id := range s.Groups(cluster.Roles...) {
		role := id.Role()
		podPatches := slices.DeleteFunc(append([]v1alpha1.Patch{}, s.Spec.Patches...), func(p v1alpha1.Patch) bool {
			return p.Target.Kind != "StatefulSet" || p.Target.Name != "" && p.Target.Name != s.SetName(id)
		})
		settings, ports := s.Settings(role), any(s.Spec.Master.Ports)
		pool, _ := s.Pool(id)
		start := cluster.Start{References: s.Group(cluster.GroupID(role)).References.Digest, AskedFlags: slices.Sorted(maps.Keys(s.SpecFlags(id)))}
		start.Security, start.KeyVersions = s.Credentials.Digest, s.KeyVersions(id)
		if role == cluster.TServerRole {
			start.Masters, ports = held.PublishedMasters, s.Spec.TServer.Ports
		}
		if strings.TrimRight(s.Spec.Suspend, "0123456789") == s.SetName(id)+"-" {
			start.Suspend = s.Spec.Suspend
		}
		settings.Flags, settings.UI = nil, v1alpha1.UI{}
		pool.Flags, pool.Storage, pool.Replicas = nil, nil, 0
		var err error
		start.Asked, err = postrender.Digest([]any{settings, pool, ports, s.Spec.Image.PullPolicy, s.Spec.Image.PullSecrets, s.Spec.Clock, s.Spec.CommonLabels, s.Spec.ServiceAccount.Name, podPatches})
		if err != nil {
			return input, err
		}
		groupInput := postrender.GroupInput{Start: start, ClaimsRecord: s.Group(id).ClaimsRecord}
		if set := s.Group(id).Set; set != nil {
			groupInput.Sizes = set.Sizes
		}
		input.Groups[id] = groupInput
	}
	return input, nil
}
