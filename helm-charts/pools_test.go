package helmcharts_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

const twoPools = "tserver: {replicas: 0, pools: {a: {replicas: 2, zone: one}, b: {replicas: 1, zone: two}}}"

func TestAPoolInheritsWhatItLeavesOut(t *testing.T) {
	rendered := render(t, `tserver: {storage: {storageClassName: slow, size: 9Gi}, nodeSelector: {team: db}, flags: {a-b: 1, c: 2},
  resources: {limits: {cpu: 1}}, tolerations: [{key: db, operator: Exists}],
  pools: {big: {replicas: 2, zone: one, storage: {dataDisks: 2}, flags: {a_b: 3}, resources: {requests: {cpu: 8}}, tolerations: []}}}`)
	set := rendered.statefulSet("tserver-big")
	require.Len(t, set.Spec.VolumeClaimTemplates, 2)
	assert.Equal(t, "slow", *set.Spec.VolumeClaimTemplates[1].Spec.StorageClassName)
	assert.Equal(t, "big", set.Spec.Selector.MatchLabels["kuduoperator.io/pool"])
	pod := set.Spec.Template.Spec
	assert.Equal(t, map[string]string{"team": "db", corev1.LabelTopologyZone: "one"}, pod.NodeSelector)
	assert.Empty(t, pod.Tolerations)
	assert.NotContains(t, pod.Containers[0].Resources.Limits, corev1.ResourceCPU)
	assert.Subset(t, rendered.flags("tserver-big"), []string{"--a_b=3", "--c=2"})
	assert.Contains(t, rendered.flags("tserver"), "--a_b=1")
	assert.Contains(t, rendered, "Service/demo-tserver-big-1")
	assert.Equal(t, set.Spec.Selector, pod.TopologySpreadConstraints[0].LabelSelector)
	assert.Equal(t, 3+2-1, rendered["PodDisruptionBudget/demo-tserver"].(*policyv1.PodDisruptionBudget).Spec.MinAvailable.IntValue())
}

func TestAPoolChangesNoOtherPod(t *testing.T) {
	for _, role := range roles {
		assert.Equal(t, render(t, "").pod(role), render(t, twoPools).pod(role))
	}
}

func TestAPoolThatIsGoneKeepsItsAddressesAsLongAsTheyAreHeld(t *testing.T) {
	rendered := render(t, "operator: {managed: true, pools: {old: {tservers: 0, services: 2}}}")
	assert.Contains(t, rendered, "Service/demo-tserver-old-1")
	assert.NotContains(t, rendered, "StatefulSet/demo-tserver-old")
}

func TestAtMostOneGroupOfTServersRolls(t *testing.T) {
	for turn, want := range map[string][]string{"": nil, "a": {"tserver-a"}, "default": {"tserver"}} {
		rendered := render(t, fmt.Sprintf("tserver: {rollingPool: %q, pools: {a: {replicas: 1}, b: {replicas: 1}}}", turn))
		var rolling []string
		for _, group := range []string{"tserver", "tserver-a", "tserver-b"} {
			if *rendered.statefulSet(group).Spec.UpdateStrategy.RollingUpdate.Partition == 0 {
				rolling = append(rolling, group)
			}
		}
		assert.Equal(t, want, rolling)
	}
	assert.Zero(t, render(t, "tserver: {replicas: 0, pools: {a: {replicas: 3}}}").statefulSet("tserver-a").Spec.UpdateStrategy)
}

func TestWhatWouldHarmAPoolIsRefused(t *testing.T) {
	running := []runtime.Object{render(t, twoPools)["ConfigMap/demo-config"]}
	left := []runtime.Object{&corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "db", Name: "data-0-demo-tserver-old-1"}}}
	for want, c := range map[string]install{
		`the name "ui"`:                           {set: "tserver.pools.ui.replicas=1"},
		"needs a tablet server":                   {set: "tserver.pools.a.replicas=0,tserver.pools.b.replicas=0"},
		`there is no pool "c"`:                    {set: "tserver.rollingPool=c"},
		"tserver.pools.a.storage.size is below":   {set: "tserver.pools.a.storage.size=5"},
		`tserver.pools.a.flags: "fs_wal_dir"`:     {set: "tserver.pools.a.flags.fs_wal_dir=x"},
		"tserver.pools.a.zone cannot change":      {set: "tserver.pools.a.zone=three", existing: running},
		"move the data to a new pool":             {set: "tserver.pools.b.storage.dataDisks=2", existing: running},
		"tserver.pools.old.replicas is 0, but an": {existing: left},
	} {
		c.name, c.values = "demo", twoPools
		_, err := c.render(t)
		assert.ErrorContains(t, err, want)
	}
}

func TestAMasterIsToldOnlyOfLocationsThatAreKnown(t *testing.T) {
	for values, locations := range map[string]map[string]string{
		"":       {"demo-tserver-7.db": "/default", "10.0.0.1": "/client", "elsewhere.example": "/default"},
		twoPools: {"demo-tserver-b-0.db": "/two", "demo-tserver-0.db": "/one", "demo-tserver-c-0.db": ""},
		"operator: {locations: {demo-tserver-1: /one}}": {"demo-tserver-1.db": "/one", "demo-tserver-10.db": ""},
	} {
		s := newServer(t, "demo-master-0", values)
		for host, want := range locations {
			cmd := exec.CommandContext(t.Context(), "bash", s.path("config/location.sh"), host)
			cmd.Env = []string{"POD_NAME=demo-master-0"}
			out, err := cmd.Output()
			assert.Equal(t, want, strings.TrimSpace(string(out)), host)
			assert.Equal(t, want == "", err != nil, host)
		}
	}
}

// inPools is a cluster of twoPools and a pool old, whose one server shares zone one and holds tablet t.
func inPools(t *testing.T) *job {
	j := newJob(t, render(t, strings.Replace(twoPools, "b:", "old: {replicas: 1, zone: one}, b:", 1)))
	j.program("tserver-list", `for server in a-0,/one a-1,/one b-0,/two old-0,/one; do
  name=${server%,*}
  if [[ $2 == *location ]]; then echo "$server"; else echo "$name,demo-tserver-$name.db.svc.cluster.local:7050,300ms,NONE"; fi
done`)
	j.place()
	j.program("remote_replica-list", `[[ $1 != *-old-0.* && $1 != *-a-0.* ]] || `+oneReplica)
	return j
}

func TestADrainSpreadsATabletOverLocations(t *testing.T) {
	j := inPools(t)
	j.hook("prepare", twoPools)
	assert.Regexp(t, "move_replica .* a old-0 b-0\n", j.read("calls"))
	assert.NotRegexp(t, "enter_maintenance .* [ab]-", j.read("calls"))
}

func TestAPoolsTurnWaitsForAHealthyCluster(t *testing.T) {
	j := inPools(t)
	j.program("cluster-ksck", silence)
	turn := strings.Replace(twoPools, "pools:", "rollingPool: b, pools:", 1)
	assert.Contains(t, j.hook("prepare", turn), "failed: Pool b cannot restart")
}

func TestAPoolNameThatYAMLReadsAsABooleanIsRefused(t *testing.T) {
	_, err := install{name: "demo", values: "tserver: {pools: {y: {replicas: 1}}}"}.render(t)
	require.ErrorContains(t, err, "Quote a name such as y")
	assert.Contains(t, render(t, `tserver: {pools: {"y": {replicas: 1}}}`), "StatefulSet/demo-tserver-y")
}
