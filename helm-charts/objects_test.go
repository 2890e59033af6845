package helmcharts_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func addresses(count int) string {
	var list []string
	for i := range count {
		list = append(list, fmt.Sprintf("demo-master-%d.db.svc.cluster.local:7051", i))
	}
	return strings.Join(list, ",")
}

func (o objects) serverServices(role string) (count int) {
	for o[fmt.Sprintf("Service/demo-%s-%d", role, count)] != nil {
		count++
	}
	return count
}

func TestTheOperatorHoldsEachCountApart(t *testing.T) {
	t.Parallel()
	rendered := render(t, `operator: {managed: true, masters: 2, masterServices: 5, tservers: 4, tserverServices: 6,
  masterList: [0, 1], publishedMasters: 5, mayFound: false, mayJoin: 0}`)
	assert.EqualValues(t, 2, *rendered.statefulSet("master").Spec.Replicas)
	assert.EqualValues(t, 4, *rendered.statefulSet("tserver").Spec.Replicas)
	assert.Equal(t, 5, rendered.serverServices("master"))
	assert.Equal(t, 6, rendered.serverServices("tserver"))
	assert.Subset(t, rendered.config(), map[string]string{
		"masters": addresses(2), "tserverMasters": addresses(5), "mayFound": "false", "mayJoin": "0",
	})
	assert.Equal(t, addresses(5), rendered["ConfigMap/demo-connection"].(*corev1.ConfigMap).Data["masterAddresses"])
}

func TestHibernationKeepsEveryAddress(t *testing.T) {
	t.Parallel()
	for _, values := range []string{"hibernated: true", "operator: {managed: true, masters: 0, tservers: 0}"} {
		rendered := render(t, values)
		for _, role := range roles {
			assert.Zero(t, *rendered.statefulSet(role).Spec.Replicas)
			assert.Equal(t, 3, rendered.serverServices(role))
		}
		assert.Equal(t, addresses(3), rendered.config()["masters"])
	}
}

func TestTheOperatorsCountsWinOverHibernation(t *testing.T) {
	t.Parallel()
	rendered := render(t, "{hibernated: true, operator: {managed: true, masters: 3, tservers: 0}}")
	assert.EqualValues(t, 3, *rendered.statefulSet("master").Spec.Replicas)
}

func TestOnlyASoleServerMayBeEvictedWhileUnready(t *testing.T) {
	t.Parallel()
	rendered := render(t, "master: {replicas: 1}")
	for role, want := range map[string]policyv1.UnhealthyPodEvictionPolicyType{"master": policyv1.AlwaysAllow, "tserver": policyv1.IfHealthyBudget} {
		budget := rendered["PodDisruptionBudget/demo-"+role].(*policyv1.PodDisruptionBudget).Spec
		assert.Equal(t, want, *budget.UnhealthyPodEvictionPolicy)
		assert.Equal(t, 1, budget.MaxUnavailable.IntValue())
	}
}

func TestNetworkPolicyAdmitsTheNamespaceAndTheOperator(t *testing.T) {
	t.Parallel()
	rules := render(t, "operator: {namespace: ops}")["NetworkPolicy/demo-kudu"].(*networkingv1.NetworkPolicy).Spec.Ingress
	require.Len(t, rules, 1)
	require.Len(t, rules[0].From, 2)
	local, operator := rules[0].From[0], rules[0].From[1]
	assert.Nil(t, local.NamespaceSelector)
	assert.Equal(t, map[string]string{"kubernetes.io/metadata.name": "ops"}, operator.NamespaceSelector.MatchLabels)
	assert.Equal(t, map[string]string{"app.kubernetes.io/name": "kudu-operator"}, operator.PodSelector.MatchLabels)

	assert.NotContains(t, render(t, "networkPolicy: {enabled: false}"), "NetworkPolicy/demo-kudu")
}

func TestAPublishedUIOpensOnlyItsWebPort(t *testing.T) {
	t.Parallel()
	rendered := render(t, "{master: {ui: {ingress: {host: kudu.example.com}}}, external: {allowUnauthenticated: true}}")
	ports := rendered["NetworkPolicy/demo-master-ui"].(*networkingv1.NetworkPolicy).Spec.Ingress[0].Ports
	require.Len(t, ports, 1)
	assert.Equal(t, 8051, ports[0].Port.IntValue())
	assert.Contains(t, rendered, "Ingress/demo-master-ui")
	assert.NotContains(t, rendered, "NetworkPolicy/demo-tserver-ui")
}

func TestClustersInOneNamespaceShareNothing(t *testing.T) {
	t.Parallel()
	const values = "{master: {ui: {ingress: {host: a.example.com}}}, external: {type: LoadBalancer, domain: example.com, allowUnauthenticated: true}, commonLabels: {app.kubernetes.io/instance: same}}"
	owners := map[string]string{}
	selectors, pods := map[string][]labels.Set{}, map[string][]labels.Set{}
	for _, name := range []string{"a", "a-master", "a-tserver", "a-master-0", "a-master-ui", "a-kudu", "a-config"} {
		for key, object := range (install{name: name, values: values}).mustRender(t) {
			assert.Empty(t, owners[key], "%s also renders %s", name, key)
			owners[key] = name
			switch object := object.(type) {
			case *appsv1.StatefulSet:
				pods[name] = append(pods[name], object.Spec.Template.Labels)
				selectors[name] = append(selectors[name], object.Spec.Selector.MatchLabels)
			case *corev1.Service:
				selectors[name] = append(selectors[name], object.Spec.Selector)
			case *policyv1.PodDisruptionBudget:
				selectors[name] = append(selectors[name], object.Spec.Selector.MatchLabels)
			}
		}
	}
	for name := range selectors {
		for other := range pods {
			for _, selector := range selectors[name] {
				for _, pod := range pods[other] {
					assert.False(t, name != other && selector.AsSelector().Matches(pod), "%s selects a pod of %s", name, other)
				}
			}
		}
	}
}
