package v1alpha1_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/yaml"

	offline "kuduoperator.io/kudu-operator/internal/admission"
)

func readYAML[T any](t *testing.T, path string) (value T) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &value))
	return value
}

const crdPath = "../../config/crd/bases/kuduoperator.io_kuduclusters.yaml"

// admission defaults and validates objects with the API server's own code.
type admission struct {
	t *testing.T
	*offline.Kind
}

func newAdmission(t *testing.T) *admission { return admissionOf(t, crdPath) }

func admissionOf(t *testing.T, path string) *admission {
	t.Helper()
	kind, err := offline.Load(readYAML[apiextensionsv1.CustomResourceDefinition](t, path).Spec.Names.Kind)
	require.NoError(t, err)
	return &admission{t, kind}
}

func (a *admission) object(name, spec string) (object map[string]any) {
	a.t.Helper()
	text := "{apiVersion: kuduoperator.io/v1alpha1, kind: " + a.CRD.Spec.Names.Kind + ", metadata: {name: " + name + "}, spec: {" + spec + "}}"
	require.NoError(a.t, yaml.Unmarshal([]byte(text), &object))
	defaulting.Default(object, a.Schema)
	return object
}

// admit checks an update, or a creation if old is nil.
func (a *admission) admit(object map[string]any, old any) error {
	return a.Validate(a.t.Context(), object, old).ToAggregate()
}

func TestTheAPIServerAcceptsEveryCRD(t *testing.T) {
	const bases = "../../config/crd/bases/"
	for _, file := range readYAML[struct{ Resources []string }](t, bases+"kustomization.yaml").Resources {
		assert.Empty(t, crdvalidation.ValidateCustomResourceDefinition(t.Context(), &admissionOf(t, bases+file).CRD), file)
	}
}

func TestTheCRDFitsIntoTheAnnotationOfAClientSideApply(t *testing.T) {
	text, err := json.Marshal(readYAML[any](t, crdPath))
	require.NoError(t, err)
	assert.NoError(t, apivalidation.ValidateAnnotationsSize(map[string]string{"kubectl.kubernetes.io/last-applied-configuration": string(text)}))
}

func withoutEmpty(values map[string]any) map[string]any {
	for key, value := range values {
		child, isMap := value.(map[string]any)
		list, isList := value.([]any)
		if value == "" || isList && len(list) == 0 || isMap && len(withoutEmpty(child)) == 0 {
			delete(values, key)
		}
	}
	return values
}

func TestTheCRDAndTheChartHaveTheSameDefaults(t *testing.T) {
	object := map[string]any{}
	defaulting.Default(object, newAdmission(t).Schema)
	assert.Equal(t, withoutEmpty(readYAML[map[string]any](t, "../../helm-charts/kudu/values.yaml")), object["spec"])
}

func TestBadSpecsAreRefusedWithTheCause(t *testing.T) {
	a := newAdmission(t)
	for spec, want := range map[string]string{
		"master: {replicas: 2}":                   "spec.master.replicas",
		"tserver: {replicas: 0}":                  "spec.tserver.replicas",
		"tserver: {storage: {size: 50}}":          "give it a unit",
		"master: {storage: {size: 100m}}":         "give it a unit",
		"rebalance: {maxBytesPerServer: 10}":      "give it a unit",
		"rebalance: {maxBytesPerSecond: -1Mi}":    "must be 0, or",
		"master: {ports: {web: 7051}}":            "must differ",
		"tserver: {ui: {nodePort: 30000}}":        "needs ui.type",
		"clock: {source: builtin}":                "needs clock.servers",
		"clock: {servers: [ntp.example.com]}":     "needs clock.servers",
		"clock: {source: auto}":                   "spec.clock.source",
		"image: {repository: 'apache/kudu:1.18'}": "spec.image.repository",
		"overrideRule: Everything":                "TabletsKeepMajority",
		"suspend: other-tserver-0":                "a pod of this cluster",
		"suspend: demo-master-tserver-0":          "a pod of this cluster",
		"suspend: demo-tserver":                   "spec.suspend",
	} {
		require.ErrorContains(t, a.admit(a.object("demo", spec), nil), want, spec)
	}
	for _, name := range []string{"a.b", "1st", strings.Repeat("a", 32)} {
		assert.ErrorContains(t, a.admit(a.object(name, ""), nil), "host name", name)
	}
}

func TestStoredFormatCannotBeEdited(t *testing.T) {
	a := newAdmission(t)
	const wal = "tserver: {storage: {wal: {size: 1Gi}}}"
	for _, c := range []struct{ from, to, want string }{
		{"", "clusterDomain: example.com", "stores each server's address"},
		{"", "master: {ports: {rpc: 7000}}", "stores each server's address"},
		{"", "tserver: {ports: {rpc: 7000}}", "stores each server's address"},
		{"", "tserver: {storage: {dataDisks: 2}}", "disk layout"},
		{"", wal, "cannot move its log"},
		{"", "master: {storage: {storageClassName: fast}}", "keep their class"},
		{"tserver: {storage: {storageClassName: a}}", "tserver: {storage: {storageClassName: b}}", "keep their class"},
		{wal, "tserver: {storage: {wal: {size: 1Gi, storageClassName: fast}}}", "keep their class"},
		{"", "master: {storage: {accessModes: [ReadWriteOncePod]}}", "accessModes cannot be changed"},
	} {
		from, to := a.object("demo", c.from), a.object("demo", c.to)
		require.NoError(t, a.admit(to, nil))
		require.ErrorContains(t, a.admit(to, from), c.want)
		require.ErrorContains(t, a.admit(from, to), c.want)
	}
}

func TestWhatTheOperatorCanCarryOutMayBeEditedAndReverted(t *testing.T) {
	a := newAdmission(t)
	plain := a.object("my-db", "")
	for _, spec := range []string{
		"master: {replicas: 5, storage: {size: 20Gi}, ports: {web: 8000}}",
		"tserver: {replicas: 1, storage: {size: 1099511627776}}",
		"suspend: my-db-tserver-12, overrideRule: ReplicasCaughtUp, rebuildOnLostNode: true",
		"rebalance: {maxMovesPerServer: 1, maxBytesPerServer: 100Gi, maxBytesPerSecond: 50Mi}",
		"suspend: '', paused: true, hibernated: true, deletionPolicy: Forbid",
		"image: {tag: 1.17.1, allowUnsupportedVersionChange: true}, flags: {a: 1, b: true, c: text}",
	} {
		edited := a.object("my-db", spec)
		require.NoError(t, a.admit(edited, plain), spec)
		require.NoError(t, a.admit(plain, edited), spec)
	}
}
