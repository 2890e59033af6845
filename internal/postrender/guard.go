package postrender

import (
	"errors"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	psa "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
)

// refusePrivileges keeps a spec's author from gaining more, through the
// operator's rights, than that of running ordinary pods in the namespace.
func refusePrivileges(m *manifest) error {
	for _, object := range m.objects {
		if err := checkObject(object, m.Namespace); err != nil {
			return fmt.Errorf("%s %q is refused: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

func checkObject(object *unstructured.Unstructured, namespace string) error {
	if other := object.GetNamespace(); other != "" && other != namespace {
		return errors.New("it is outside the cluster's namespace")
	}
	switch object.GetKind() {
	case "StatefulSet", "Job":
		return checkPods(object)
	case "Service":
		return checkService(object)
	case "ConfigMap", "HTTPRoute", "Ingress", "NetworkPolicy", "PodDisruptionBudget", "PodMonitor", "ServiceAccount":
		return nil
	default:
		return errors.New("the operator does not create objects of this kind")
	}
}

var podEvaluator = sync.OnceValues(func() (policy.Evaluator, error) { return policy.NewEvaluator(policy.DefaultChecks(), nil) })

func checkPods(object *unstructured.Unstructured) error {
	var template corev1.PodTemplateSpec
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(podTemplate(object), &template); err != nil {
		return err
	}
	evaluator, err := podEvaluator()
	if err != nil {
		return err
	}
	baseline := psa.LevelVersion{Level: psa.LevelBaseline, Version: psa.LatestVersion()}
	result := policy.AggregateCheckResults(evaluator.EvaluatePod(baseline, &template.ObjectMeta, &template.Spec))
	if !result.Allowed {
		return fmt.Errorf("its pods exceed the baseline Pod Security level. Remove from the spec: %s", result.ForbiddenDetail())
	}
	return nil
}

func checkService(object *unstructured.Unstructured) error {
	var service corev1.Service
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &service); err != nil {
		return err
	}
	if len(service.Spec.ExternalIPs) > 0 || service.Spec.Type == corev1.ServiceTypeExternalName {
		return errors.New("externalIPs and ExternalName can redirect other people's traffic")
	}
	return nil
}
