package v1alpha1_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestExposureNeedsALoginOrAnAcknowledgement(t *testing.T) {
	a := newAdmission(t)
	const kerberos = "kerberos: {realm: R, keytabSecretName: s, configMapName: c, users: [spark]}"
	for spec, want := range map[string]string{
		"external: {type: NodePort}":          "superuser",
		"master: {ui: {type: LoadBalancer}}":  "no login",
		"tserver: {ui: {ingress: {host: a}}}": "no login",
		"tserver: {ui: {route: {host: a, gateway: {name: g}}}}, security: {" + kerberos + "}": "no login",
		"external: {host: a, domain: b}":                                               "keep one",
		"external: {type: LoadBalancer, host: a}":                                      "need external.type NodePort",
		"external: {type: NodePort, sourceRanges: [10.0.0.0/8]}":                       "need external.type LoadBalancer",
		"external: {type: NodePort, servers: {master-0: {loadBalancerIP: 192.0.2.1}}}": "needs external.type LoadBalancer",
		"external: {servers: {demo-master-0: {}}}":                                     "without the cluster's name",
		"external: {firstNodePorts: {masters: 30000}}":                                 "the keys are master",
		"networkPolicy: {clientNamespaces: ['a, b']}":                                  "clientNamespaces",
	} {
		require.ErrorContains(t, a.admit(a.object("demo", spec), nil), want, spec)
	}
	for _, spec := range []string{
		"external: {type: NodePort, allowUnauthenticated: true}, master: {ui: {type: NodePort}}",
		"external: {type: LoadBalancer}, security: {" + kerberos + "}",
		"master: {ui: {ingress: {host: a}}}, security: {web: {spnego: true}, " + kerberos + "}",
	} {
		require.NoError(t, a.admit(a.object("demo", spec), nil), spec)
	}
}
