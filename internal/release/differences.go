package release

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"kuduoperator.io/kudu-operator/internal/postrender"
)

// differences lists the objects and values in which two manifests differ.
func differences(theirs, ours string) ([]string, error) {
	was, err := flatten(theirs)
	if err != nil {
		return nil, err
	}
	is, err := flatten(ours)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, object := range keysOf(was, is) {
		if was[object] == nil || is[object] == nil {
			found = append(found, fmt.Sprintf("%s is in only one of them", object))
			continue
		}
		for _, path := range keysOf(was[object], is[object]) {
			if before, after := was[object][path], is[object][path]; before != after && !sameQuantity(path, before, after) {
				found = append(found, fmt.Sprintf("%s has %s %.40s, not %.40s", object, path, cmp.Or(before, "unset"), cmp.Or(after, "unset")))
			}
		}
	}
	return found, nil
}

func sameQuantity(path, a, b string) bool {
	first, firstErr := resource.ParseQuantity(a)
	second, secondErr := resource.ParseQuantity(b)
	return strings.Contains(path, ".resources.") && firstErr == nil && secondErr == nil && first.Equal(second)
}

func keysOf[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b))))))
}

// flatten returns each object's values by path. Flags count one by one, and their checksum not at all.
func flatten(manifest string) (map[string]map[string]string, error) {
	objects, err := postrender.Parse(strings.NewReader(manifest))
	flat := map[string]map[string]string{}
	for _, object := range objects {
		values := map[string]string{}
		addValues(values, "", object.Object)
		flat[object.GetKind()+" "+object.GetName()] = values
	}
	return flat, err
}

func addValues(values map[string]string, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			if key != postrender.FlagsChecksum {
				addValues(values, strings.TrimPrefix(path+"."+key, "."), item)
			}
		}
	case []any:
		for i, item := range value {
			addValues(values, fmt.Sprintf("%s[%d]", path, i), item)
		}
	case nil:
	default:
		if !strings.HasSuffix(path, ".flags") {
			values[path] = fmt.Sprint(value)
			return
		}
		for line := range strings.Lines(fmt.Sprint(value)) {
			name, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
			values[path+" "+name] = fmt.Sprintf("%q", text)
		}
	}
}
