package harness

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// InjectSidecars stands in for a mesh's injector in one namespace. Every pod gets a container that runs until it is
// stopped and carries no traffic: a native sidecar if the pod asks both Istio and Linkerd for one, and else an ordinary
// container, with which no Job ends. It returns a function that lists the components that have asked.
func InjectSidecars(t *testing.T, namespace string) (native func() []string) {
	t.Helper()
	injector := &injector{}
	server := httptest.NewTLSServer(&admission.Webhook{Handler: injector})
	t.Cleanup(server.Close)
	webhook := &registration.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: namespace}, Webhooks: []registration.MutatingWebhook{{
		Name: "sidecar.mesh.test", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registration.SideEffectClassNone),
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}},
		ClientConfig: registration.WebhookClientConfig{
			URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		},
		Rules: []registration.RuleWithOperations{{
			Operations: []registration.OperationType{registration.Create},
			Rule:       registration.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
		}},
	}}}
	require.NoError(t, Client(t).Create(t.Context(), webhook))
	t.Cleanup(func() { require.NoError(t, Client(t).Delete(context.Background(), webhook)) })
	Eventually(t, "the API server to call the injector", func() error {
		// Pod Security refuses this pod, but only after the injector has seen it.
		_, err := Try("kubectl", "run", "probe", "--image=none", "--dry-run=server", "--namespace", namespace)
		if _, called := injector.components.Load(""); !called {
			return errors.Join(errors.New("it has not"), err)
		}
		return nil
	})
	return func() (components []string) {
		for component, isNative := range injector.components.Range {
			if isNative.(bool) {
				components = append(components, component.(string))
			}
		}
		slices.Sort(components)
		return components
	}
}

type injector struct {
	// components says, by that label of the pods, whether they got a native sidecar.
	components sync.Map
}

func (i *injector) Handle(_ context.Context, request admission.Request) admission.Response {
	var pod corev1.Pod
	if err := json.Unmarshal(request.Object.Raw, &pod); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	first := pod.Spec.Containers[0]
	proxy := corev1.Container{
		Name: "proxy", Image: first.Image, ImagePullPolicy: first.ImagePullPolicy, SecurityContext: first.SecurityContext,
		Command: []string{"bash", "-c", "trap 'exit 143' TERM; sleep infinity & wait"},
	}
	native := pod.Annotations["sidecar.istio.io/nativeSidecar"] == "true" && pod.Annotations["config.alpha.linkerd.io/proxy-enable-native-sidecar"] == "true"
	i.components.Store(pod.Labels["app.kubernetes.io/component"], native)
	// It comes first, so that nothing can count on Kudu's container doing so.
	if native {
		proxy.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		pod.Spec.InitContainers = slices.Insert(pod.Spec.InitContainers, 0, proxy)
	} else {
		pod.Spec.Containers = slices.Insert(pod.Spec.Containers, 0, proxy)
	}
	injected, err := json.Marshal(pod)
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(request.Object.Raw, injected)
}
