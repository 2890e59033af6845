package manifests_test

import (
	"os"
	"path/filepath"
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

type ownedKind struct {
	Name                               string
	SpecDescriptors, StatusDescriptors []descriptor
}

func TestDescriptorsNameRealFieldsAndCoverEverySpec(t *testing.T) {
	var csv struct {
		Spec struct{ CustomResourceDefinitions struct{ Owned []ownedKind } }
	}
	read(t, "bases/kudu-operator.clusterserviceversion.yaml", &csv)
	kinds := csv.Spec.CustomResourceDefinitions.Owned
	files, err := filepath.Glob("../crd/bases/kuduoperator.io_*.yaml")
	require.NoError(t, err)
	require.Len(t, kinds, len(files), "config/manifests/bases must own every CRD")

	for _, owned := range kinds {
		var crd apiextensionsv1.CustomResourceDefinition
		read(t, "../crd/bases/kuduoperator.io_"+strings.TrimSuffix(owned.Name, ".kuduoperator.io")+".yaml", &crd)
		schema := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties
		for part, descriptors := range map[string][]descriptor{"spec": owned.SpecDescriptors, "status": owned.StatusDescriptors} {
			require.NotEmpty(t, descriptors)
			for _, d := range descriptors {
				field, exists := schema[part], false
				for name := range strings.SplitSeq(d.Path, ".") {
					field, exists = field.Properties[name]
					require.True(t, exists, "the ClusterServiceVersion describes %s.%s, which %s lacks", part, d.Path, owned.Name)
				}
			}
		}
		for name := range schema["spec"].Properties {
			require.Contains(t, owned.SpecDescriptors, descriptor{name}, "add a descriptor for spec.%s of %s to config/manifests/bases", name, owned.Name)
		}
	}
}
