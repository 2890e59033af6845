package release

import (
	"encoding/json"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"helm.sh/helm/v3/pkg/storage"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"kuduoperator.io/kudu-operator/internal/postrender"
)

// carryOver makes a failed revision the one that the next upgrade starts from, and gives it all that may be live.
// Helm would start from the last deployed one, and so never remove an object or a field that the failed one added.
func carryOver(records *storage.Storage, failed *release.Release) error {
	history, err := records.History(failed.Name)
	if err != nil {
		return err
	}
	history = slices.DeleteFunc(slices.Clone(history), func(r *release.Release) bool { return r.Version >= failed.Version })
	releaseutil.Reverse(history, releaseutil.SortByRevision)
	manifest := failed.Manifest
	for _, before := range history {
		if manifest, err = union(before.Manifest, manifest); err != nil {
			return err
		}
		if before.Info.Status != release.StatusFailed {
			break
		}
	}
	if manifest != failed.Manifest {
		failed.Manifest = manifest
		if err := records.Update(failed); err != nil {
			return err
		}
	}
	for _, record := range history {
		if record.Info.Status == release.StatusDeployed {
			record.Info.Status = release.StatusSuperseded
			if err := records.Update(record); err != nil {
				return err
			}
		}
	}
	return nil
}

// union returns a manifest with the objects and fields of both.
func union(older, newer string) (string, error) {
	objects, err := postrender.Parse(strings.NewReader(older + "\n---\n" + newer))
	if err != nil {
		return "", err
	}
	var merged []*unstructured.Unstructured
	positions := map[string]int{}
	for _, object := range objects {
		key := object.GetKind() + "/" + object.GetName()
		if i, seen := positions[key]; seen {
			merged[i] = layOver(merged[i], object)
		} else {
			positions[key] = len(merged)
			merged = append(merged, object)
		}
	}
	manifest, err := manifestOf(merged)
	if err != nil {
		return "", err
	}
	return manifest.String(), nil
}

// layOver keeps only the newer of two that cannot be merged. That takes a list entry without its key, which Kubernetes never accepted.
func layOver(older, newer *unstructured.Unstructured) *unstructured.Unstructured {
	below, _ := json.Marshal(older.Object)
	above, _ := json.Marshal(newer.Object)
	typed, err := scheme.Scheme.New(newer.GroupVersionKind())
	var text []byte
	if err == nil {
		text, err = strategicpatch.StrategicMergePatch(below, above, typed)
	} else {
		text, err = jsonpatch.MergePatch(below, above)
	}
	merged := &unstructured.Unstructured{}
	if err != nil || merged.UnmarshalJSON(text) != nil {
		return newer
	}
	return merged
}
