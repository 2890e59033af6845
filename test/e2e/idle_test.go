//go:build e2e && full

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/test/controlplane"
	"kuduoperator.io/kudu-operator/test/harness"
)

// The API server's audit log is the judge, since a write that changes nothing leaves no other trace.
func TestIdlePassesAndRestartsWriteNothingYetDriftIsRepaired(t *testing.T) {
	t.Parallel()
	command, plane := controlplane.Ours(t), controlplane.Start(t)
	operator := plane.Run(command...)
	clusters := plane.Install(2)
	edited, untouched := clusters[0], clusters[1]
	// The API server spells these quantities otherwise.
	plane.Patch(edited, `{"spec": {"tserver": {"resources": {"requests": {"cpu": 1, "memory": "1.5Gi"}}}}}`)
	require.NotEmpty(t, operator.Settle().Writes())

	plane.Touch(edited)
	require.Empty(t, operator.Settle().Requests, "a pass for an annotation")

	operator.Stop()
	operator = plane.Run(command...)
	for _, request := range operator.Settle().Requests {
		require.False(t, request.Writes(), "after a restart: %v", request)
		require.NotContains(t, request.URI, "/namespaces/", "a restart read a cluster's objects one by one")
	}

	service := &corev1.Service{ObjectMeta: controlplane.Part(edited, "master-ui")}
	plane.Touch(service)
	check := operator.Settle()
	require.True(t, slices.ContainsFunc(check.Requests, func(r controlplane.Request) bool { return strings.Contains(r.URI, "/poddisruptionbudgets/") }),
		"the objects were not checked")
	require.Empty(t, check.Writes(), "a check for drift that finds none")

	// What is added to a selector or a rule leaves all that the chart says in place.
	operator.Stop()
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: controlplane.Part(edited, "tserver")}
	plane.Patch(budget, `{"spec": {"selector": {"matchLabels": {"team": "other"}}}}`)
	var policies networkingv1.NetworkPolicyList
	require.NoError(t, plane.Client.List(t.Context(), &policies, client.InNamespace(edited.GetNamespace())))
	policy, wanted := &policies.Items[0], policies.Items[0].Spec.DeepCopy()
	policy.Spec.Ingress[0].From[0].NamespaceSelector = budget.Spec.Selector
	require.NoError(t, plane.Client.Update(t.Context(), policy))
	plane.Delete(service)
	operator = plane.Run(command...)
	waitUntil(t, "drift from while the operator was away to be repaired", func() bool {
		read := func(object client.Object) bool {
			return plane.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object) == nil
		}
		return read(service) && read(budget) && read(policy) && budget.Spec.Selector.MatchLabels["team"] == "" && equality.Semantic.DeepEqual(&policy.Spec, wanted)
	})
	for _, request := range operator.Settle().Requests {
		require.NotContains(t, request.URI, untouched.GetNamespace())
	}

	// The records lack the chart's sources, which Helm's own commands must not miss.
	operator.Stop()
	helm := func(args ...string) string {
		return harness.Run(t, "helm", append(args, "--kubeconfig", plane.Kubeconfig, "--namespace", edited.GetNamespace())...)
	}
	require.Contains(t, helm("get", "all", edited.GetName()), "memory: 1.5Gi")
	helm("rollback", edited.GetName())
	require.NotContains(t, helm("get", "manifest", edited.GetName()), "memory: 1.5Gi")
	plane.Run(command...).Settle()
	require.Contains(t, helm("get", "manifest", edited.GetName()), "memory: 1.5Gi", "the spec wins over a rollback")
}
