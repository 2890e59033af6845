package cluster

import (
	"encoding/json"
	"strings"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// SpecFlags returns the flags that the spec gives a group, as text and with names as the chart spells them.
func (s *Snapshot) SpecFlags(id GroupID) map[string]string {
	pool, _ := s.Pool(id)
	flags := map[string]string{}
	for _, layer := range []v1alpha1.Flags{s.Spec.Flags, s.Settings(id.Role()).Flags, pool.Flags} {
		for name, value := range layer {
			var text string
			if json.Unmarshal(value.Raw, &text) != nil {
				text = string(value.Raw)
			}
			flags[strings.ReplaceAll(strings.TrimLeft(name, "-"), "-", "_")] = text
		}
	}
	return flags
}
