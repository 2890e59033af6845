// Package admission defaults and validates this project's objects offline, with the API server's own code.
package admission

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/config/crd"
)

// Kind is one kind's CRD.
type Kind struct {
	CRD    apiextensions.CustomResourceDefinition
	Schema *schema.Structural
}

// Load reads the built-in CRD of a kind.
func Load(kind string) (*Kind, error) {
	text, err := crd.FS.ReadFile(fmt.Sprintf("bases/%s_%ss.yaml", v1alpha1.GroupVersion.Group, strings.ToLower(kind)))
	var versioned apiextensionsv1.CustomResourceDefinition
	if err != nil || yaml.Unmarshal(text, &versioned) != nil || versioned.Spec.Names.Kind != kind {
		return nil, fmt.Errorf("%s has no kind %q", v1alpha1.GroupVersion, kind)
	}
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(&versioned)
	k := &Kind{}
	if err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&versioned, &k.CRD, nil); err != nil {
		return nil, err
	}
	k.Schema, err = schema.NewStructural(k.CRD.Spec.Validation.OpenAPIV3Schema)
	return k, err
}

// Default drops an object's nulls and unknown fields, fills in its defaults, and returns the paths of the unknown fields.
func (k *Kind) Default(object map[string]any) []string {
	unknown := pruning.PruneWithOptions(object, k.Schema, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(object, k.Schema)
	defaulting.Default(object, k.Schema)
	return unknown
}

// Validate checks the update of a defaulted object, or its creation if old is nil.
func (k *Kind) Validate(ctx context.Context, object map[string]any, old any) field.ErrorList {
	openAPI, _, err := validation.NewSchemaValidator(k.CRD.Spec.Validation.OpenAPIV3Schema)
	if err != nil {
		return field.ErrorList{field.InternalError(nil, err)}
	}
	errs := append(validation.ValidateCustomResource(nil, object, openAPI), listtype.ValidateListSetsAndMaps(nil, k.Schema, object)...)
	// As in the API server, the rules are not run on values that they cannot read.
	for _, e := range errs {
		switch e.Type {
		case field.ErrorTypeTypeInvalid, field.ErrorTypeRequired, field.ErrorTypeNotSupported, field.ErrorTypeTooLong, field.ErrorTypeTooMany:
			return errs
		}
	}
	broken, _ := cel.NewValidator(k.Schema, true, celconfig.PerCallLimit).Validate(ctx, nil, k.Schema, object, old, celconfig.RuntimeCELCostBudget)
	return append(errs, broken...)
}

// Create defaults an object in place, and returns all that a strict creation of it would be refused for.
func (k *Kind) Create(ctx context.Context, object map[string]any) []string {
	delete(object, "status")
	metadata, _, unknown, err := objectmeta.GetObjectMetaWithOptions(object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return []string{"metadata: " + err.Error()}
	} else if metadata == nil {
		return []string{"metadata.name is missing"}
	}
	var problems []string
	for _, path := range append(unknown, k.Default(object)...) {
		problems = append(problems, fmt.Sprintf("unknown field %q", path))
	}
	if metadata.Name == "" && metadata.GenerateName != "" {
		metadata.Name = metadata.GenerateName + "xxxxx"
		object["metadata"].(map[string]any)["name"] = metadata.Name
	}
	errs := apivalidation.ValidateObjectMeta(metadata, metadata.Namespace != "", apivalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
	for _, e := range append(errs, k.Validate(ctx, object, nil)...) {
		problems = append(problems, strings.TrimPrefix(e.Error(), "<nil>: "))
	}
	return problems
}
