package helmcharts_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	"helm.sh/helm/v3/pkg/strvals"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	yamlserializer "k8s.io/apimachinery/pkg/runtime/serializer/yaml"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/kubernetes/scheme"
)

var roles = []string{"master", "tserver"}

// install is a release to render, in the namespace "db".
type install struct {
	name   string
	values string
	// set is an argument of helm's --set.
	set         string
	apiVersions []string
	// existing is what the chart's lookups find.
	existing []runtime.Object
	upgrade  bool
}

// objects are rendered objects by "Kind/name".
type objects map[string]runtime.Object

func (i install) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	resource, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(apiVersion, kind))
	return fake.NewSimpleDynamicClient(scheme.Scheme, i.existing...).Resource(resource), true, nil
}

// render returns Helm's error. Whatever does render must be valid Kubernetes objects.
func (i install) render(t *testing.T) (objects, error) {
	t.Helper()
	chart, err := loader.Load("kudu")
	require.NoError(t, err)
	values, err := chartutil.ReadValues([]byte(i.values))
	require.NoError(t, err)
	require.NoError(t, strvals.ParseInto(i.set, values))
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.APIVersions = i.apiVersions
	values, err = chartutil.ToRenderValues(chart, values, chartutil.ReleaseOptions{Name: i.name, Namespace: "db", IsUpgrade: i.upgrade}, capabilities)
	if err != nil {
		return nil, err
	}
	files, err := engine.RenderWithClientProvider(chart, values, i)
	if err != nil {
		return nil, err
	}
	delete(files, "kudu/templates/NOTES.txt")

	rendered := objects{}
	decoder := serializer.NewCodecFactory(scheme.Scheme, serializer.EnableStrict).UniversalDeserializer()
	for _, file := range files {
		for _, manifest := range releaseutil.SplitManifests(file) {
			object, kind, err := decoder.Decode([]byte(manifest), nil, nil)
			if runtime.IsNotRegisteredError(err) {
				object, kind, err = yamlserializer.NewDecodingSerializer(unstructured.UnstructuredJSONScheme).Decode([]byte(manifest), nil, nil)
			}
			require.NoError(t, err, manifest)
			name, err := meta.NewAccessor().Name(object)
			require.NoError(t, err)
			require.NotContains(t, rendered, kind.Kind+"/"+name)
			rendered[kind.Kind+"/"+name] = object
		}
	}
	return rendered, nil
}

func (i install) mustRender(t *testing.T) objects {
	t.Helper()
	rendered, err := i.render(t)
	require.NoError(t, err)
	return rendered
}

// renders holds earlier results by values, since rendering is slow under the race detector.
var renders sync.Map

func render(t *testing.T, values string) objects {
	t.Helper()
	known, found := renders.Load(values)
	if !found {
		known = install{name: "demo", values: values}.mustRender(t)
		renders.Store(values, known)
	}
	copies := objects{}
	for name, object := range known.(objects) {
		copies[name] = object.DeepCopyObject()
	}
	return copies
}

func (o objects) statefulSet(role string) *appsv1.StatefulSet {
	return o["StatefulSet/demo-"+role].(*appsv1.StatefulSet)
}

func (o objects) pod(role string) corev1.PodTemplateSpec { return o.statefulSet(role).Spec.Template }

func (o objects) config() map[string]string {
	return o["ConfigMap/demo-config"].(*corev1.ConfigMap).Data
}

func (o objects) flags(role string) []string { return strings.Split(o.config()[role+".flags"], "\n") }
