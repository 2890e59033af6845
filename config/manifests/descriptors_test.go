package manifests_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

type descriptor struct{ Path string }

func read(t *testing.T, file string, into any) {
	t.Helper()
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, into))
}

func TestDescriptorsNameRealFieldsAndCoverTheSpec(t *testing.T) {
	var crd apiextensionsv1.CustomResourceDefinition
	read(t, "../crd/bases/kuduoperator.io_kuduclusters.yaml", &crd)
	schema := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties
	var csv struct {
		Spec struct {
			CustomResourceDefinitions struct {
				Owned []struct{ SpecDescriptors, StatusDescriptors []descriptor }
			}
		}
	}
	read(t, "bases/kudu-operator.clusterserviceversion.yaml", &csv)
	owned := csv.Spec.CustomResourceDefinitions.Owned[0]

	for part, descriptors := range map[string][]descriptor{"spec": owned.SpecDescriptors, "status": owned.StatusDescriptors} {
		require.NotEmpty(t, descriptors)
		for _, d := range descriptors {
			field, exists := schema[part], false
			for name := range strings.SplitSeq(d.Path, ".") {
				field, exists = field.Properties[name]
				require.True(t, exists, "the ClusterServiceVersion describes %s.%s, which the CRD lacks", part, d.Path)
			}
		}
	}
	for name := range schema["spec"].Properties {
		require.Contains(t, owned.SpecDescriptors, descriptor{name}, "add a descriptor for spec.%s to config/manifests/bases", name)
	}
}
