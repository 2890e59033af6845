package helmcharts_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
)

func exposed(external string) string {
	return "external: {allowUnauthenticated: true, " + external + "}\n"
}

func TestNothingIsExposedByDefaultAndEveryServiceIsIPv4(t *testing.T) {
	t.Parallel()
	rendered := render(t, "")
	for name, object := range rendered {
		if service, ok := object.(*corev1.Service); ok {
			assert.Contains(t, []corev1.ServiceType{"", corev1.ServiceTypeClusterIP}, service.Spec.Type, name)
			assert.Equal(t, []corev1.IPFamily{corev1.IPv4Protocol}, service.Spec.IPFamilies, name)
		}
	}
	assert.NotContains(t, rendered, "NetworkPolicy/demo-master")
	assert.NotContains(t, rendered["ConfigMap/demo-connection"].(*corev1.ConfigMap).Data, "externalMasterAddresses")
}

func TestBadExposureIsRefusedWithTheWayOut(t *testing.T) {
	t.Parallel()
	const route = "master: {ui: {route: {host: a.test, gateway: {name: g}}}}\n"
	const kerberos = "security: {kerberos: {realm: R, keytabSecretName: s, configMapName: c, users: [spark]}}\n"
	for values, want := range map[string]string{
		"external: {type: LoadBalancer, domain: a.test}":                                                                "external.allowUnauthenticated",
		kerberos + "tserver: {ui: {type: NodePort}}":                                                                    "security.web.spnego",
		route + exposed(""):                                                                                             "master.ui.route needs gateway.networking.k8s.io/v1/HTTPRoute",
		exposed("type: LoadBalancer"):                                                                                   "external.servers.master-0.loadBalancerIP",
		exposed("type: NodePort, host: a, firstNodePorts: {master: 30000}"):                                             "external.firstNodePorts.tserver",
		exposed("type: NodePort, host: a, firstNodePorts: {master: 30000, tserver: 30002}"):                             "both demo-master-2 and demo-tserver-0 the node port 30002",
		exposed("type: LoadBalancer, domain: a, servers: {master-1: {host: demo-master-0.a}}"):                          "the address demo-master-0.a:7051",
		exposed("servers: {demo-master-0: {host: a}}"):                                                                  "without the cluster's name",
		exposed("type: NodePort, sourceRanges: [10.0.0.0/8], host: a, firstNodePorts: {master: 30000, tserver: 30010}"): "need external.type LoadBalancer",
		exposed("sourceRanges: [10.0.0.0]"):                                                                             "sourceRanges",
	} {
		_, err := install{name: "demo", values: values}.render(t)
		require.ErrorContains(t, err, want, values)
	}
	assert.Contains(t, render(t, kerberos+"external: {type: LoadBalancer, domain: a.test}"), "Service/demo-tserver-2-ext")
	assert.Contains(t, render(t, route+exposed("")+"operator: {managed: true}"), "HTTPRoute/demo-master-ui")
}

func TestAServerIsToldItsOwnOutsideAddress(t *testing.T) {
	t.Parallel()
	const assigned = "master: {replicas: 1, ports: {web: 7052}}\noperator: {managed: true, assigned: {demo-master-0: {host: 192.0.2.1, nodePort: 31000}}}\n"
	for external, want := range map[string]string{
		"type: LoadBalancer": "192.0.2.1:7051",
		"type: LoadBalancer, servers: {master-0: {loadBalancerIP: 192.0.2.7}}": "192.0.2.1:7051",
		"type: LoadBalancer, domain: a.test":                                   "demo-master-0.a.test:7051",
		"type: NodePort, host: a.test":                                         "a.test:31000",
		"type: NodePort, servers: {master-0: {host: b.test, nodePort: 30001}}": "b.test:30001",
	} {
		assert.Subset(t, newServer(t, "demo-master-0", assigned+exposed(external)).start(), []string{
			"--rpc_proxied_addresses=0.0.0.0:7053", "--rpc_proxy_advertised_addresses=" + want, "--master_rpc_proxy_advertised_addresses=" + want,
		}, external)
	}
}

func TestOnlyANewServerWaitsForItsOutsideAddress(t *testing.T) {
	t.Parallel()
	s := newServer(t, "demo-tserver-1", "operator: {managed: true}\n"+exposed("type: LoadBalancer"))
	s.program("sleep", `echo "demo-tserver-1 7052 late.test:7050" >"$ROOT/config/external"`)
	pending := s.read("config/external")
	assert.Contains(t, s.start(), "--rpc_proxy_advertised_addresses=late.test:7050")

	s.write("config/external", pending)
	s.create("data-0/wal/instance")
	assert.NotContains(t, s.start(), "--rpc_proxied_addresses=0.0.0.0:7052")
}

func TestScalingAnExposedClusterKeepsItsPodTemplates(t *testing.T) {
	t.Parallel()
	before := render(t, exposed("type: LoadBalancer, domain: a.test"))
	after := render(t, "tserver: {replicas: 4}\n"+exposed("type: LoadBalancer, domain: a.test, servers: {tserver-3: {loadBalancerIP: 192.0.2.3}}"))
	renamed := render(t, exposed("type: LoadBalancer, domain: b.test"))
	for _, role := range roles {
		assert.Equal(t, before.pod(role), after.pod(role))
		assert.NotEqual(t, before.pod(role), renamed.pod(role))
	}
}

func TestSourceRangesAlsoGuardThePodsOwnPort(t *testing.T) {
	t.Parallel()
	rendered := render(t, exposed("type: LoadBalancer, domain: a.test, sourceRanges: [192.0.2.0/24]"))
	service := rendered["Service/demo-tserver-0-ext"].(*corev1.Service).Spec
	rules := rendered["NetworkPolicy/demo-tserver"].(*networkingv1.NetworkPolicy).Spec.Ingress
	require.Len(t, rules, 1)
	assert.Equal(t, service.Ports[0].TargetPort, *rules[0].Ports[0].Port)
	assert.Equal(t, "192.0.2.0/24", rules[0].From[0].IPBlock.CIDR)
	assert.Equal(t, corev1.ServiceExternalTrafficPolicyLocal, service.ExternalTrafficPolicy)
}

func TestJobsAskForAProxyThatEndsWithThem(t *testing.T) {
	t.Parallel()
	rendered := render(t, "jobs: {podLabels: {a: b, app.kubernetes.io/name: other}, podAnnotations: {linkerd.io/inject: disabled}}")
	job, test := rendered["Job/demo-settle"].(*batchv1.Job).Spec.Template, rendered["Pod/demo-test"].(*corev1.Pod)
	for _, labels := range []map[string]string{job.Labels, test.Labels} {
		assert.Subset(t, labels, map[string]string{"a": "b", "app.kubernetes.io/name": "kudu"})
	}
	for _, annotations := range []map[string]string{job.Annotations, test.Annotations} {
		assert.Subset(t, annotations, map[string]string{"sidecar.istio.io/nativeSidecar": "true", "linkerd.io/inject": "disabled"})
	}
}
