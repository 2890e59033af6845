package main

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// trimmed is the field's schema without the descriptions inside Kubernetes'
// own types. With them, the CRD would be too large for a client-side apply.
func trimmed(f field) apiextensionsv1.JSONSchemaProps {
	schema := *f.schema.DeepCopy()
	switch {
	case f.isOwnObject():
		for _, child := range f.children() {
			schema.Properties[child.name] = trimmed(child)
		}
	case f.isList() && f.item().isOwnObject():
		*schema.Items.Schema = trimmed(f.item())
	case f.isOwnMap():
		*schema.AdditionalProperties.Schema = trimmed(f.entry())
	default:
		dropDescriptions(&schema)
		schema.Description = f.schema.Description
	}
	return schema
}

func dropDescriptions(schema *apiextensionsv1.JSONSchemaProps) {
	schema.Description = ""
	forEachChild(schema, dropDescriptions)
}

func forEachChild(schema *apiextensionsv1.JSONSchemaProps, edit func(*apiextensionsv1.JSONSchemaProps)) {
	for name, property := range schema.Properties {
		edit(&property)
		schema.Properties[name] = property
	}
	if schema.Items != nil {
		edit(schema.Items.Schema)
	}
	if schema.AdditionalProperties != nil {
		edit(schema.AdditionalProperties.Schema)
	}
}
