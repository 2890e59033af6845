package postrender

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	yamlstream "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"
)

// readPatch returns a patch as JSON.
func readPatch(text string) ([]byte, error) {
	documents := yamlstream.NewDecoder(strings.NewReader(text))
	for first := true; ; first = false {
		var document any
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("is not YAML: %w", err)
		}
		if !first && document != nil {
			return nil, errors.New("has several YAML documents. Give each a patch of its own")
		}
		if textBytes(document) > largestObject {
			return nil, fmt.Errorf("grows to over %d KiB through its aliases", largestObject>>10)
		}
	}
	change, err := yaml.YAMLToJSONStrict([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("is not YAML: %w", err)
	}
	if !bytes.ContainsAny(change[:1], "{[") {
		return nil, errors.New("must be a map, for a strategic merge patch, or a list, for a JSON patch")
	}
	return change, nil
}

// textBytes counts a string each time that an alias repeats it. The decoder limits only the number of repeats.
func textBytes(value any) (size int) {
	switch value := value.(type) {
	case string:
		return len(value)
	case []any:
		for _, item := range value {
			size += textBytes(item)
		}
	case map[any]any:
		for key, item := range value {
			size += textBytes(key) + textBytes(item)
		}
	}
	return size
}

var (
	hugeExponent = regexp.MustCompile(`^\s*[-+]?[0-9.]+[eE][-+]?[0-9]{3}`)
	// Elsewhere, such text may be a commit's ID.
	quantityFields = []string{"limits", "requests", "overhead", "sizeLimit", "divisor", "capacity", "allocatedResources"}
)

// findHugeExponent returns a quantity such as 1e-999999999, which Kubernetes' libraries would take hours to decode.
func findHugeExponent(value any, isQuantity bool) (found string) {
	switch value := value.(type) {
	case string:
		if isQuantity && hugeExponent.MatchString(value) {
			return value
		}
	case []any:
		for _, item := range value {
			found = cmp.Or(found, findHugeExponent(item, false))
		}
	case map[string]any:
		for key, item := range value {
			found = cmp.Or(found, findHugeExponent(item, isQuantity || slices.Contains(quantityFields, key)))
		}
	}
	return found
}
