//go:build e2e

package olm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"kuduoperator.io/kudu-operator/test/harness"
)

// What hack/olm/sandbox/publish has released. The older bundle names its images by tag, and the newer by digest.
const (
	registry     = "localhost:5000"
	older, newer = "0.1.0", "0.2.0"
)

// defaultImage leaves Kudu's image to the CRD's default. The sandbox lacks that, so only a related image can run.
var defaultImage = harness.Spec("image: null")

// installation is a subscription to the operator, with a catalog of its own.
type installation struct {
	t         *testing.T
	namespace string
}

// install subscribes as docs/olm.md does, and waits for the operator. No targets means all namespaces.
func install(t *testing.T, namespace, version string, targets ...string) installation {
	t.Helper()
	i := installation{t: t, namespace: namespace}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(i.kubectl("get", "catalogsources,subscriptions,installplans,clusterserviceversions", "--output", "jsonpath={.items[*].status}"))
			t.Log(harness.Try("kubectl", "logs", "--namespace", namespace, "deployment/kudu-operator", "--tail=40"))
		}
		i.uninstall()
	})
	i.create("v1alpha1", "CatalogSource", `{sourceType: grpc, image: "`+catalog(version)+`", grpcPodConfig: {securityContextConfig: restricted}}`)
	i.create("v1", "OperatorGroup", `{targetNamespaces: [`+strings.Join(targets, ", ")+`]}`)
	i.create("v1alpha1", "Subscription", `{name: kudu-operator, channel: candidate, source: kudu-operator, sourceNamespace: `+namespace+`}`)
	i.waitFor(version)
	return i
}

func catalog(version string) string { return registry + "/catalog:" + version }

func (i installation) create(version, kind, spec string) {
	i.t.Helper()
	object := &unstructured.Unstructured{}
	require.NoError(i.t, yaml.Unmarshal(fmt.Appendf(nil,
		"{apiVersion: operators.coreos.com/%s, kind: %s, metadata: {name: kudu-operator, namespace: %s}, spec: %s}",
		version, kind, i.namespace, spec), object))
	require.NoError(i.t, harness.Client(i.t).Create(i.t.Context(), object))
}

// upgrade offers a newer catalog, and leaves the rest to OLM.
func (i installation) upgrade(version string) {
	i.t.Helper()
	i.kubectl("patch", "catalogsource", "kudu-operator", "--type=merge", "--patch", fmt.Sprintf(`{"spec": {"image": %q}}`, catalog(version)))
	i.waitFor(version)
}

// waitFor waits until the version is the only one installed, and has a single pod.
func (i installation) waitFor(version string) {
	i.t.Helper()
	harness.Eventually(i.t, "OLM to install "+version, func() error {
		phases := i.kubectl("get", "clusterserviceversions", "--output", "jsonpath={.items[*].spec.version} {.items[*].status.phase}")
		if images := i.operatorImages(); phases != version+" Succeeded" || len(images) != 1 {
			return fmt.Errorf("it has %q, and pods of %v", phases, images)
		}
		return nil
	})
}

func (i installation) uninstall() {
	i.t.Helper()
	i.kubectl("delete", "subscriptions,clusterserviceversions", "--all")
	harness.Eventually(i.t, "the operator to go", func() error {
		if images := i.operatorImages(); len(images) > 0 {
			return fmt.Errorf("pods of %v are left", images)
		}
		return nil
	})
}

// operatorImages has an entry for each of the operator's pods.
func (i installation) operatorImages() []string {
	i.t.Helper()
	return strings.Fields(i.kubectl("get", "pods", "--selector=app.kubernetes.io/name=kudu-operator",
		"--output", "jsonpath={.items[*].spec.containers[0].image}"))
}

// mayReadSecrets asks the API server about the operator's rights in a namespace.
func (i installation) mayReadSecrets(namespace string) bool {
	i.t.Helper()
	answer, err := harness.Try("kubectl", "auth", "can-i", "get", "secrets", "--namespace", namespace,
		"--as", "system:serviceaccount:"+i.namespace+":kudu-operator")
	require.Contains(i.t, []string{"yes\n", "no\n"}, answer, err)
	return answer == "yes\n"
}

func (i installation) kubectl(args ...string) string {
	i.t.Helper()
	return harness.Run(i.t, "kubectl", append(args, "--namespace", i.namespace)...)
}
