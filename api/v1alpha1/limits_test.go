package v1alpha1_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

	offline "kuduoperator.io/kudu-operator/internal/admission"
)

// unlimited names this API's own lists and maps that have no limit. Only own fields keep their descriptions in a CRD.
func unlimited(path string, schema apiextensions.JSONSchemaProps) (paths []string) {
	if schema.Items != nil || schema.AdditionalProperties != nil {
		if schema.MaxItems == nil && schema.MaxProperties == nil {
			return []string{path}
		} else if schema.Items != nil {
			return unlimited(path, *schema.Items.Schema)
		}
		return unlimited(path, *schema.AdditionalProperties.Schema)
	}
	for name, property := range schema.Properties {
		if property.Description != "" {
			paths = append(paths, unlimited(path+"."+name, property)...)
		}
	}
	return paths
}

func TestEveryListAndMapInASpecHasALimit(t *testing.T) {
	for _, name := range []string{"KuduCluster", "KuduOperation", "KuduBackup", "KuduRestore"} {
		kind, err := offline.Load(name)
		require.NoError(t, err)
		assert.Empty(t, unlimited(name, kind.CRD.Spec.Validation.OpenAPIV3Schema.Properties["spec"]))
	}
}

func TestListsOfTheOtherKindsEndAtTheirLimits(t *testing.T) {
	for _, c := range []struct {
		kind, spec, entry string
		most              int
	}{
		{"kuduoperations", "type: Job, job: {image: a, args: [...]}", "a#", 256},
		{"kuduoperations", "type: Check, check: {tables: [...]}", "表#", 64},
		{"kudubackups", "storage: {claim: a}, tables: [...]", "表#", 500},
		{"kudubackups", "storage: {claim: a}, spark: {conf: {...}}", "spark.a#: a", 100},
		{"kudurestores", "backup: a, rename: {...}", "a#: b", 100},
	} {
		a := admissionOf(t, "../../config/crd/bases/kuduoperator.io_"+c.kind+".yaml")
		admit := func(count int) error {
			var entries []string
			for i := range count {
				entries = append(entries, strings.Replace(c.entry, "#", strconv.Itoa(i), 1))
			}
			return a.admit(a.object("a", "cluster: a, "+strings.Replace(c.spec, "...", strings.Join(entries, ","), 1)), nil)
		}
		require.NoError(t, admit(c.most), c.spec)
		require.ErrorContains(t, admit(c.most+1), "Too many", c.spec)
	}
}

func TestNamesEndAtTheirLimits(t *testing.T) {
	for _, c := range []struct {
		kind, spec string
		most       int
	}{{"kuduclusters", "", 31}, {"kudubackups", "cluster: a, storage: {claim: a}", 48}, {"kudurestores", "cluster: a, backup: a", 48}} {
		a := admissionOf(t, "../../config/crd/bases/kuduoperator.io_"+c.kind+".yaml")
		require.NoError(t, a.admit(a.object(strings.Repeat("a", c.most), c.spec), nil))
		require.ErrorContains(t, a.admit(a.object(strings.Repeat("a", c.most+1), c.spec), nil), "at most "+strconv.Itoa(c.most))
	}
}
