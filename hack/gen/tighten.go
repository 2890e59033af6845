package main

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

const (
	// controller-gen's pattern also admits 1e1.5, which Go cannot decode, and 1e-999999999, which takes it hours.
	quantityPattern = `^[-+]?([0-9]{1,32}(\.[0-9]{0,32})?|\.[0-9]{1,32})([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$`
	longestFlag     = 4096
)

// tighten sets the limits that no marker reaches. One stored object that cannot be
// decoded would stop the operator's cache of its kind, for every cluster.
func tighten(schema *apiextensionsv1.JSONSchemaProps) {
	switch {
	case schema.XIntOrString && schema.Pattern != "":
		schema.Pattern = quantityPattern
	case schema.XIntOrString:
		schema.Minimum, schema.Maximum = new(0.0), new(65535.0)
	case schema.XPreserveUnknownFields != nil && schema.Type == "":
		schema.MaxLength = new(int64(longestFlag))
	}
	forEachChild(schema, tighten)
}
