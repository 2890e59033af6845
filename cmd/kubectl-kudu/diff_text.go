package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"kuduoperator.io/kudu-operator/internal/plan"
)

// fieldChange is a field of the spec before and after. One that is not set is nil.
type fieldChange struct {
	Path string `json:"path"`
	From any    `json:"from"`
	To   any    `json:"to"`
}

func changedFields(path string, from, to any) []fieldChange {
	before, wasMap := from.(fields)
	after, isMap := to.(fields)
	if reflect.DeepEqual(from, to) {
		return nil
	} else if !wasMap && from != nil || !isMap && to != nil || len(before)+len(after) == 0 {
		return []fieldChange{{strings.TrimPrefix(path, "."), from, to}}
	}
	var changes []fieldChange
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		changes = append(changes, changedFields(path+"."+key, before[key], after[key])...)
	}
	return changes
}

func valueText(value any) string {
	text, _ := json.Marshal(value)
	if runes := []rune(string(text)); len(runes) > 60 {
		return string(runes[:57]) + "..."
	} else if value == nil {
		return "unset"
	}
	return string(text)
}

func (s *session) sayDifference(d difference) {
	var rows []string
	add := func(c colour, label string, texts ...string) {
		for _, text := range slices.DeleteFunc(texts, func(text string) bool { return text == "" }) {
			rows = append(rows, s.out.format("  %s %s", paint(c, fmt.Sprintf("%-9s", label)), text))
		}
	}
	for _, field := range d.Fields {
		add(plain, "Spec", fmt.Sprintf("%s: %s → %s", field.Path, valueText(field.From), valueText(field.To)))
	}
	for _, refusal := range d.Refusals {
		add(red, "Refused", refusal.Name+": "+refusal.Detail)
	}
	add(plain, "Applies", strings.Join(d.Objects, ", "))
	add(bold, "Plan", strings.Join(d.Operations, ", then "))
	add(green, "Starts", strings.Join(d.Started, ", "))
	add(yellow, "Stops", strings.Join(d.Stopped, ", "))
	add(red, "Removes", strings.Join(d.Removed, ", "))
	add(red, "Rebuilds", strings.Join(d.Rebuilt, ", "))
	add(yellow, "Restarts", grouped(d.Restarts, "%[1]s, because %[2]s")...)
	add(green, "Sets live", grouped(d.LiveFlags, "%[2]s on %[1]s")...)
	add(green, "Grows", grouped(d.Claims, "%[1]s to %[2]s")...)
	if d.Replicas > 0 {
		add(cyan, "Moves", fmt.Sprintf("%d replicas, %s", d.Replicas, bytesText(d.Bytes)))
	}
	if len(rows) > 0 && len(d.Refusals)+len(d.Restarts)+len(d.Stopped)+len(d.Rebuilt) == 0 {
		add(plain, "Restarts", "nothing")
	}
	if name := paint(bold, d.Namespace+"/"+d.Name); len(rows) == 0 {
		s.out.say("%s: no change", name)
	} else {
		s.out.say("%s", name)
	}
	add(yellow, "Warning", d.Warnings...)
	for _, row := range rows {
		fmt.Fprintln(s.out.file, row)
	}
}

// grouped gives one line for each detail, with all the names that have it.
func grouped(effects []plan.Effect, format string) []string {
	names := map[string][]string{}
	for _, effect := range effects {
		names[effect.Detail] = append(names[effect.Detail], effect.Name)
	}
	var texts []string
	for _, detail := range slices.Sorted(maps.Keys(names)) {
		texts = append(texts, fmt.Sprintf(format, strings.Join(names[detail], ", "), detail))
	}
	return texts
}
