package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"kuduoperator.io/kudu-operator/internal/admission"
)

// parameter is one setting of a KuduCluster.
type parameter struct {
	Path        string `json:"path"`
	Type        string `json:"type"`
	Default     any    `json:"default"`
	Triggers    string `json:"triggers"`
	Description string `json:"description"`
}

const (
	triggersRestart = "rolling restart"
	triggersNothing = "no restart"
	triggersRefusal = "cannot be changed"
	// group matches the path of a role or a pool.
	group = `(master|tserver|tserver\.pools\.NAME)\.`
)

type trigger struct{ pattern, effect string }

// triggers says what a change does. The first pattern that matches the start of a path counts.
var triggers = []trigger{
	{`image\.allowUnsupportedVersionChange`, triggersNothing},
	{`image\.(repository|tag|digest)`, "rolling restart, tservers first"},
	{`clusterDomain|` + group + `(ports\.rpc|zone$)`, triggersRefusal},
	{`(` + group + `)?flags`, "set live where Kudu allows, else rolling restart"},
	{`master\.replicas`, "adds or removes masters; adding restarts the tservers"},
	{group + `replicas`, "moves replicas"},
	{group + `storage\.(wal\.)?size`, "grows the claims; cannot shrink"},
	{group + `storage\.`, triggersRefusal},
	{group + `ui\.|tserver\.rollingPool`, triggersNothing},
	{`tserver\.zonesFromNodes`, "restarts the masters, and moves replicas"},
	{group, "rolling restart of those servers"},
	{`security\.kerberos\.realm`, "only while hibernated"},
	{`external\.(allowUnauthenticated|sourceRanges|annotations|servers\.NAME\.annotations)`, triggersNothing},
	{`external\.`, "restarts the servers whose outside address changes"},
	{`image\.|clock\.|security\.|commonLabels|serviceAccount\.name`, triggersRestart},
	{`rebalance\.enabled`, "moves replicas, if a change left them uneven"},
	{`hibernated`, "stops or starts every pod"},
	{`suspend`, "restarts that server"},
	{`rebuildOnLostNode`, "rebuilds the servers of lost nodes"},
	{`patches`, "rolling restart, if a pod template changes"},
	{`networkPolicy\.|monitoring\.|jobs\.|rebalance\.|paused|overrideRule|deletionPolicy|adopt|commonAnnotations|serviceAccount\.annotations`, triggersNothing},
}

func paramsCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:               "params [WORD]",
		Short:             "List a cluster's settings, with their defaults and what changing each one triggers",
		Long:              "List a cluster's settings, with their defaults and what changing each one triggers.\nWith a word, list only those whose path has it, and describe them.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	output := outputFlag(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		kind, err := admission.Load(kindCluster)
		if err != nil {
			return err
		}
		word := strings.TrimPrefix(strings.ToLower(strings.Join(args, "")), "spec.")
		found := slices.DeleteFunc(withTriggers(parameters("", kind.Schema.Properties["spec"])), func(p parameter) bool { return !strings.Contains(strings.ToLower(p.Path), word) })
		if len(found) == 0 {
			return fmt.Errorf("no setting has %q in its path. Kudu's own flags go under flags", args[0])
		} else if *output != "" {
			return s.print(*output, found)
		}
		rows := [][]any{{"SETTING", "TYPE", "DEFAULT", "A CHANGE TRIGGERS", "DESCRIPTION"}}
		for _, p := range found {
			row := []any{p.Path, p.Type, "", p.Triggers, ""}
			if p.Default != nil {
				row[2] = strings.ReplaceAll(valueText(p.Default), `"`, "")
			}
			if word != "" {
				row[4] = p.Description
			}
			rows = append(rows, row)
		}
		_, err = fmt.Fprint(s.out.file, s.out.table(rows))
		return err
	}
	return command
}

// parameters lists the settings below a part of the CRD. Kubernetes' own types, whose fields it does not describe, count as one.
func parameters(path string, part schema.Structural) []parameter {
	if each := part.AdditionalProperties; each != nil && each.Structural != nil && describesFields(*each.Structural) {
		return parameters(path+".NAME", *each.Structural)
	}
	if describesFields(part) {
		var all []parameter
		for _, name := range slices.Sorted(maps.Keys(part.Properties)) {
			all = append(all, parameters(strings.TrimPrefix(path+"."+name, "."), part.Properties[name])...)
		}
		return all
	}
	p := parameter{Path: path, Type: part.Type, Default: part.Default.Object, Description: strings.Join(strings.Fields(part.Description), " ")}
	if part.XIntOrString {
		p.Type = "quantity"
	}
	return []parameter{p}
}

func withTriggers(all []parameter) []parameter {
	for _, t := range slices.Backward(triggers) {
		pattern := regexp.MustCompile(`^(?:` + t.pattern + `)`)
		for i := range all {
			if pattern.MatchString(all[i].Path) {
				all[i].Triggers = t.effect
			}
		}
	}
	return all
}

func describesFields(part schema.Structural) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(part.Properties)), func(field schema.Structural) bool { return field.Description != "" })
}
