package main

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type object = map[string]any

// valuesSchema is the JSON Schema of the chart's values: the spec, and the values that only the chart has.
func valuesSchema(spec field) object {
	definitions := object{}
	schema := fieldSchema(spec, definitions)
	schema["$schema"] = "http://json-schema.org/draft-07/schema#"
	schema["$comment"] = notice
	schema["definitions"] = definitions

	properties := schema["properties"].(object)
	properties["global"] = object{"type": "object", "description": "Set by Helm when this is a subchart. Unused."}
	properties["operator"] = object{
		"type":                 "object",
		"description":          "Set by the operator, which holds these at what is safe at the moment.",
		"additionalProperties": false,
		"properties": object{
			"managed":         object{"type": "boolean", "description": "True under the operator."},
			"namespace":       object{"type": "string", "description": "The namespace whose operator pods the NetworkPolicy admits."},
			"tservers":        object{"type": "integer", "minimum": 0, "description": "The number of tserver pods. Default: tserver.replicas."},
			"tserverServices": object{"type": "integer", "minimum": 0, "description": "The number of per-tserver Services. Default: tservers."},
			"mayFound":        object{"type": "boolean", "description": "Whether a master without a catalog may start. Default: true."},
		},
	}
	return schema
}

// fieldSchema puts each Kubernetes type into definitions once, since Helm stores the schema with every release.
func fieldSchema(f field, definitions object) object {
	schema := jsonSchema(f.schema)
	switch {
	case f.isKubernetesObject():
		definitions[f.goType.Name()] = schema
		schema = object{"$ref": "#/definitions/" + f.goType.Name()}
	case f.isList():
		schema["items"] = fieldSchema(f.item(), definitions)
	case f.isOwnObject():
		required := slices.Clone(f.schema.Required)
		for _, child := range f.children() {
			property := fieldSchema(child, definitions)
			property["description"] = oneLine(child.schema.Description)
			schema["properties"].(object)[child.name] = property
			// A null makes Helm drop a default, where the API server would apply it.
			if child.schema.Default != nil {
				required = append(required, child.name)
			}
		}
		if len(required) > 0 {
			schema["required"] = required
		}
	}
	return schema
}

// jsonSchema translates an OpenAPI schema. Unknown keys are refused.
func jsonSchema(source apiextensionsv1.JSONSchemaProps) object {
	schema := object{}
	put := func(key string, value any, present bool) {
		if present {
			schema[key] = value
		}
	}
	put("type", source.Type, source.Type != "")
	put("type", []string{"number", "string"}, source.XIntOrString)
	put("enum", source.Enum, len(source.Enum) > 0)
	put("pattern", source.Pattern, source.Pattern != "")
	put("minimum", source.Minimum, source.Minimum != nil)
	put("maximum", source.Maximum, source.Maximum != nil)
	put("maxLength", source.MaxLength, source.MaxLength != nil)
	put("minItems", source.MinItems, source.MinItems != nil)
	put("maxItems", source.MaxItems, source.MaxItems != nil)
	put("required", source.Required, len(source.Required) > 0)
	if source.Items != nil {
		schema["items"] = jsonSchema(*source.Items.Schema)
	}
	if source.AdditionalProperties != nil {
		schema["additionalProperties"] = jsonSchema(*source.AdditionalProperties.Schema)
	}
	if len(source.Properties) > 0 {
		properties := object{}
		for name, property := range source.Properties {
			properties[name] = jsonSchema(property)
		}
		schema["properties"] = properties
		schema["additionalProperties"] = false
	}
	return schema
}
