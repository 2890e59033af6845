package v1alpha1_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	apiadmission "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

func TestForbidRefusesDeletionUnlessTheNamespaceIsGoing(t *testing.T) {
	a := newAdmission(t)
	policy := readYAML[registrationv1.ValidatingAdmissionPolicy](t, "../../config/crd/forbid-deletion.yaml")
	condition := cel.NewConditionCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())).CompileCondition(
		[]cel.ExpressionAccessor{&validating.ValidationCondition{Expression: policy.Spec.Validations[0].Expression}},
		cel.OptionalVariableDeclarations{}, environment.NewExpressions)
	require.Empty(t, condition.CompilationErrors())

	for _, c := range []struct {
		spec    string
		phase   corev1.NamespacePhase
		allowed bool
	}{
		{"", corev1.NamespaceActive, true},
		{"deletionPolicy: Delete", corev1.NamespaceActive, true},
		{"deletionPolicy: Forbid", corev1.NamespaceActive, false},
		{"deletionPolicy: Forbid", corev1.NamespaceTerminating, true},
	} {
		old := &unstructured.Unstructured{Object: a.object("demo", c.spec)}
		request := apiadmission.NewAttributesRecord(nil, old, old.GroupVersionKind(), "db", "demo",
			v1alpha1.GroupVersion.WithResource("kuduclusters"), "", apiadmission.Delete, nil, false, nil)
		attributes, err := apiadmission.NewVersionedAttributes(request, old.GroupVersionKind(), nil)
		require.NoError(t, err)
		namespace := cel.CreateNamespaceObject(&corev1.Namespace{Status: corev1.NamespaceStatus{Phase: c.phase}})
		results, _, err := condition.ForInput(t.Context(), attributes, nil, cel.OptionalVariableBindings{}, namespace, celconfig.RuntimeCELCostBudget)
		require.NoError(t, err)
		require.NoError(t, results[0].Error)
		assert.Equal(t, c.allowed, results[0].EvalResult.Value(), "%+v", c)
	}
}
