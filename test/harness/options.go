package harness

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chartutil"
)

// The sandbox's storage classes, beside the default one, which can expand.
const (
	ClassNoExpansion  = "no-expansion"
	ClassSizeEnforced = "size-enforced"
)

// smallSpec lets several clusters share two cores. Kudu's usual preallocation would take gigabytes.
// Each node is a zone, in which counts would be even only zone by zone, so zones are for tests that ask.
const smallSpec = `
image: {repository: localhost/kudu, tag: 1.18.1}
clock: {source: unsynchronized}
flags: {log_segment_size_mb: 1, log_container_preallocate_bytes: 1048576, num_reactor_threads: 1}
master:
  storage: {size: 1Gi}
  resources: {requests: {cpu: 10m, memory: 64Mi}, limits: {memory: 1Gi}}
tserver:
  zonesFromNodes: false
  storage: {size: 1Gi}
  resources: {requests: {cpu: 10m, memory: 64Mi}, limits: {memory: 1Gi}}
`

type settings struct {
	name, namespace string
	specs           []string
}

// Option changes a new cluster from its default: named "demo", with three
// masters and three tservers, in a namespace of its own.
type Option func(*settings)

// Spec merges YAML over the spec.
func Spec(yaml string) Option { return func(s *settings) { s.specs = append(s.specs, yaml) } }

// TServers sets the number of tservers.
func TServers(count int) Option { return Spec(fmt.Sprintf("tserver: {replicas: %d}", count)) }

// Masters sets the number of masters.
func Masters(count int) Option { return Spec(fmt.Sprintf("master: {replicas: %d}", count)) }

// ThreeZones has the operator tell Kudu the zone of each tserver's node, as it does by default. The pods
// spread over the sandbox's three zones, and with a multiple of three tservers each gets as many.
func ThreeZones() Option {
	return Spec(`tserver: {zonesFromNodes: true, topologySpreadConstraints: [
  {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]}`)
}

// Version picks Kudu 1.18.1 or 1.17.1.
func Version(version string) Option { return Spec(fmt.Sprintf("image: {tag: %q}", version)) }

// Named sets the cluster's name.
func Named(name string) Option { return func(s *settings) { s.name = name } }

// InNamespace puts the cluster in a namespace that exists.
func InNamespace(namespace string) Option { return func(s *settings) { s.namespace = namespace } }

// resolve returns the cluster that the options name, which does not exist yet, and its spec.
func resolve(t *testing.T, options []Option) (*Kudu, map[string]any) {
	t.Helper()
	s := settings{name: "demo", specs: []string{smallSpec}}
	for _, option := range options {
		option(&s)
	}
	spec := map[string]any{}
	for _, yaml := range s.specs {
		layer, err := chartutil.ReadValues([]byte(yaml))
		require.NoError(t, err)
		spec = chartutil.CoalesceTables(layer, spec)
	}
	if s.namespace == "" {
		s.namespace = NewNamespace(t)
	}
	return &Kudu{Name: s.name, Namespace: s.namespace, t: t, kube: Client(t)}, spec
}
