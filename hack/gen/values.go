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
	// The operator adds the pools that it still drains, so the chart counts them itself.
	delete(properties["tserver"].(object)["properties"].(object)["pools"].(object), "maxProperties")
	properties["global"] = typed("object", "Set by Helm when this is a subchart. Unused.")
	properties["operator"] = object{
		"type":                 "object",
		"description":          "Set by the operator, which holds these at what is safe at the moment.",
		"additionalProperties": false,
		"properties": object{
			"managed":          typed("boolean", "True under the operator."),
			"namespace":        typed("string", "The namespace whose operator pods the NetworkPolicy admits."),
			"masters":          atLeast(0, "The number of master pods. Default: master.replicas."),
			"tservers":         atLeast(0, "The number of tserver pods. Default: tserver.replicas."),
			"masterServices":   atLeast(0, "The number of per-master Services; every pod has one anyway. Default: master.replicas."),
			"tserverServices":  atLeast(0, "The number of per-tserver Services; every pod has one anyway. Default: tserver.replicas."),
			"targetTservers":   atLeast(0, "The number of tservers that the default replication factor follows. Default: all that are asked for."),
			"pools":            typed("object", "The number of pods (tservers) and of Services (services) of each pool, also of one that is gone. Default: its replicas."),
			"locations":        typed("object", "Each tserver's location by name. One that is missing cannot register yet. Default: by each pool's zone."),
			"masterList":       object{"type": "array", "minItems": 1, "items": atLeast(0, "An ordinal."), "description": "The masters that a starting master is told of. Default: all."},
			"publishedMasters": atLeast(1, "How many masters tservers and clients are told of. Default: master.replicas."),
			"mayFound":         typed("boolean", "Whether masters without a catalog may found a cluster. Default: true."),
			"mayJoin":          atLeast(-1, "The ordinal of the master that may join the others with an empty disk. Default: -1, none."),
			"rebalanceRun":     atLeast(0, "The number of the run of Kudu's rebalancer to render as a Job. Default: 0, none."),
			"assigned":         typed("object", "By pod name, the host and nodePort that were assigned to its outside Service."),
			"masterImage":      typed("string", "The masters' full image reference. Default: image."),
			"tserverImage":     typed("string", "The tservers' full image reference. Default: image."),
		},
	}
	return schema
}

func typed(kind, description string) object {
	return object{"type": kind, "description": description}
}

func atLeast(minimum int, description string) object {
	return object{"type": "integer", "minimum": minimum, "description": description}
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
	case f.isOwnMap():
		schema["additionalProperties"] = fieldSchema(f.entry(), definitions)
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
	put("maxProperties", source.MaxProperties, source.MaxProperties != nil)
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
