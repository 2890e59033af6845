package main

import (
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// field is a part of the CRD's schema together with its Go type, which tells
// this API's own objects from those that it borrows from Kubernetes.
type field struct {
	name     string
	required bool
	schema   apiextensionsv1.JSONSchemaProps
	goType   reflect.Type
}

func (f field) isOwnObject() bool {
	return f.goType.Kind() == reflect.Struct && f.goType.PkgPath() == reflect.TypeFor[v1alpha1.KuduCluster]().PkgPath()
}

func (f field) isKubernetesObject() bool {
	return len(f.schema.Properties) > 0 && !f.isOwnObject()
}

func (f field) isList() bool { return f.schema.Items != nil }

// isOwnMap says that the field maps names to one of this API's objects.
func (f field) isOwnMap() bool {
	return f.goType.Kind() == reflect.Map && f.schema.AdditionalProperties != nil && f.entry().isOwnObject()
}

// entry is the value of a map.
func (f field) entry() field {
	return field{schema: *f.schema.AdditionalProperties.Schema, goType: f.goType.Elem()}
}

// item is the element of a list.
func (f field) item() field {
	return field{schema: *f.schema.Items.Schema, goType: f.goType.Elem()}
}

// children are the fields of an own object, in the order of their declaration.
func (f field) children() []field {
	if !f.isOwnObject() {
		return nil
	}
	var children []field
	for _, member := range reflect.VisibleFields(f.goType) {
		name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		schema, found := f.schema.Properties[name]
		if !found {
			continue
		}
		goType := member.Type
		if goType.Kind() == reflect.Pointer {
			goType = goType.Elem()
		}
		children = append(children, field{name, slices.Contains(f.schema.Required, name), schema, goType})
	}
	return children
}

func (f field) child(name string) field {
	children := f.children()
	return children[slices.IndexFunc(children, func(child field) bool { return child.name == name })]
}
