package main

import (
	"fmt"
	"reflect"
	"strings"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

const introduction = "<!-- " + notice + " -->\n" + `
# KuduCluster reference

A KuduCluster has the API version ` + "`kuduoperator.io/v1alpha1` and the short name `kudu`" + `. Its name is a DNS label
of at most 31 characters that starts with a letter. Its spec may be left out, and has the same keys as the values of
the chart ` + "`helm-charts/kudu`. `kubectl explain kuducluster.spec`" + ` shows the same text as this page.

Types such as Container and Affinity are Kubernetes' own.
`

// kindReference lists the fields of a kind other than KuduCluster. listed says where each type was listed first.
func kindReference(root field, listed map[reflect.Type]string) string {
	page := &strings.Builder{}
	fmt.Fprintf(page, "\n# %s reference\n\n%s\n", root.name, root.schema.Description)
	for _, part := range []string{"spec", "status"} {
		writeTable(page, root.name+" "+part, rows(root.child(part), "", func(path string, f field) string {
			if first, found := listed[f.goType]; found && f.isOwnObject() {
				return "It has the fields of " + first + "."
			}
			listed[f.goType] = fmt.Sprintf("%s's `%s`", root.name, path)
			return ""
		}))
	}
	return page.String()
}

// clusterReference lists every field of a KuduCluster's spec and status.
func clusterReference(root field) string {
	page := &strings.Builder{}
	page.WriteString(introduction)

	spec := root.child("spec")
	writeTable(page, "spec", rows(spec, "", func(path string, _ field) string {
		if path == "master" || path == "tserver" {
			return fmt.Sprintf("See [spec.%s](#spec%[1]s).", path)
		}
		return ""
	}))

	// Both roles embed Server, whose fields are listed once.
	common := spec.child("master")
	common.goType = reflect.TypeFor[v1alpha1.Server]()
	commonRows := rows(common, "", nil)
	for _, role := range []string{"master", "tserver"} {
		all := rows(spec.child(role), "", nil)
		writeTable(page, "spec."+role, all[:len(all)-len(commonRows)])
	}
	writeTable(page, "spec.master and spec.tserver", commonRows)

	writeTable(page, "status", rows(root.child("status"), "", nil))
	return page.String()
}

func writeTable(page *strings.Builder, title string, rows []string) {
	fmt.Fprintf(page, "\n## %s\n\n| Field | Type | Default | Description |\n|---|---|---|---|\n%s", title, strings.Join(rows, ""))
}

// rows lists the fields below parent, except below those of which elsewhere says where to look.
func rows(parent field, prefix string, elsewhere func(path string, f field) string) []string {
	var lines []string
	for _, f := range parent.children() {
		path := prefix + f.name
		row := fmt.Sprintf("| `%s` | %s | %s | %s", path, typeName(f), defaultValue(f), oneLine(f.schema.Description))
		if f.isList() {
			f, path = f.item(), path+"[]"
		} else if f.isOwnMap() {
			f, path = f.entry(), path+".NAME"
		}
		if elsewhere != nil {
			if pointer := elsewhere(path, f); pointer != "" {
				lines = append(lines, row+" "+pointer+" |\n")
				continue
			}
		}
		lines = append(append(lines, row+" |\n"), rows(f, path+".", elsewhere)...)
	}
	return lines
}

func typeName(f field) string {
	schema := f.schema
	switch {
	case len(schema.Enum) > 0:
		var choices []string
		for _, choice := range schema.Enum {
			choices = append(choices, code(choice.Raw))
		}
		return strings.Join(choices, ", ")
	case f.isList():
		return "list of " + typeName(f.item())
	case f.isKubernetesObject(), schema.XIntOrString:
		return f.goType.Name()
	case schema.AdditionalProperties != nil:
		return "map"
	case schema.Minimum != nil && schema.Maximum != nil:
		return fmt.Sprintf("%v to %v", *schema.Minimum, *schema.Maximum)
	}
	return schema.Type
}

func defaultValue(f field) string {
	switch {
	case f.required:
		return "required"
	case f.schema.Default == nil, f.isOwnObject():
		return ""
	}
	return code(f.schema.Default.Raw)
}

func code(json []byte) string { return "`" + strings.ReplaceAll(string(json), `"`, "") + "`" }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
