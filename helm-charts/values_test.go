package helmcharts_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

func TestFlagsKeepTheirValues(t *testing.T) {
	t.Parallel()
	rendered := render(t, `
flags: {big: 1000000, bigger: 68719476736, ratio: 0.25, quiet: true, --with-dashes: "", trusted_subnets: 10.0.0.0/8}
tserver: {flags: {quiet: false, big: 0}}`)
	assert.Subset(t, rendered.flags("master"), []string{
		"--big=1000000", "--bigger=68719476736", "--ratio=0.25", "--quiet=true", "--with_dashes=", "--trusted_subnets=10.0.0.0/8",
	})
	assert.Subset(t, rendered.flags("tserver"), []string{"--big=0", "--quiet=false"})
}

func TestValuesMeanTheSameByFileSetAndKuduCluster(t *testing.T) {
	t.Parallel()
	const file = `
flags: {big: 4294967296, zero: 0, never: false, list: "a, b c", --dashes: 1}
master: {storage: {size: 1e9}, resources: {limits: {memory: 1500M}}}
tserver: {replicas: 4, storage: {size: 0.5Gi}, resources: {limits: {memory: 1e9}}}`
	const set = `flags.big=4294967296,flags.zero=0,flags.never=false,flags.list=a\, b c,flags.--dashes=1,` +
		"master.storage.size=1e9,master.resources.limits.memory=1500M," +
		"tserver.replicas=4,tserver.storage.size=0.5Gi,tserver.resources.limits.memory=1e9"
	var spec v1alpha1.KuduClusterSpec
	require.NoError(t, yaml.UnmarshalStrict([]byte(file), &spec))
	stored, err := yaml.Marshal(spec)
	require.NoError(t, err)

	want := render(t, file)
	assert.Subset(t, want.flags("master"), []string{"--big=4294967296", "--zero=0", "--never=false", "--list=a, b c", "--dashes=1"})
	assert.Contains(t, want.config()["fixed"], "tserver.storage.size: 536870912 bytes")
	for _, route := range []install{{name: "demo", set: set}, {name: "demo", values: string(stored)}} {
		for name, object := range route.mustRender(t) {
			assert.True(t, equality.Semantic.DeepEqual(want[name], object), "%s differs with %+v", name, route)
		}
	}
}

func TestDefaultReplicationFollowsTheWantedTServers(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]string{
		"tserver: {replicas: 2}":                            "1",
		"{tserver: {replicas: 2}, operator: {tservers: 5}}": "1",
		"tserver: {replicas: 3}":                            "3",
		"flags: {default_num_replicas: 5}":                  "5",
	} {
		assert.Contains(t, render(t, values).flags("master"), "--default_num_replicas="+want, values)
	}
}

func TestKuduNeverAsksTheCloudAboutItsClock(t *testing.T) {
	t.Parallel()
	for clock, want := range map[string][]string{
		"{}":                                {"--time_source=system", "--wall_clock_jump_detection=enabled"},
		"{source: unsynchronized}":          {"--time_source=system_unsync", "--wall_clock_jump_detection=disabled"},
		"{source: builtin, servers: [a,b]}": {"--builtin_ntp_servers=a,b", "--wall_clock_jump_detection=enabled"},
	} {
		rendered := render(t, "clock: "+clock)
		for _, role := range roles {
			assert.Subset(t, rendered.flags(role), want)
		}
	}
}

func TestUserTextStaysText(t *testing.T) {
	t.Parallel()
	for _, text := range []string{`{{ fail "x" }}`, `$(id) "a" 'b' \n: # ä`, "no", "007", "1e3", " ", "---", strings.Repeat("long  text ", 30)} {
		rendered := render(t, fmt.Sprintf(`
flags: {text: %[1]q}
commonAnnotations: {text: %[1]q}
master: {podAnnotations: {text: %[1]q}, extraEnv: [{name: TEXT, value: %[1]q}]}`, text))
		assert.Contains(t, rendered.flags("master"), "--text="+text)
		assert.Equal(t, text, rendered.statefulSet("master").Annotations["text"])
		assert.Equal(t, text, rendered.pod("master").Annotations["text"])
		assert.Contains(t, rendered.pod("master").Spec.Containers[0].Env, corev1.EnvVar{Name: "TEXT", Value: text})
	}
}

func TestSeveralLinesStayText(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"a\nb", "a\n---\nkind: Secret\n", " indented\n\n", "a\r\n\tb"} {
		rendered := render(t, fmt.Sprintf("{commonAnnotations: {text: %[1]q}, master: {podAnnotations: {text: %[1]q}, extraEnv: [{name: TEXT, value: %[1]q}]}}", text))
		assert.Equal(t, text, rendered.statefulSet("master").Annotations["text"])
		assert.Equal(t, text, rendered.pod("master").Annotations["text"])
		assert.Contains(t, rendered.pod("master").Spec.Containers[0].Env, corev1.EnvVar{Name: "TEXT", Value: text})
	}
}

func TestBadValuesAreRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]string{
		`flags: {a: "1\n--b=2"}`:                        "one line",
		"flags: {flagfile: /tmp/more}":                  `"flagfile" cannot be set`,
		"master: {flags: {--fromenv: a}}":               `master.flags: "--fromenv" cannot be set`,
		"flags: {tryfromenv: a}":                        "cannot be set",
		"flags: {fs-wal-dir: /tmp}":                     "use master.storage",
		"flags: {nologtostderr: true}":                  "container's log",
		"flags: {time_source: auto}":                    "use clock.source",
		"flags: {a=b: c}":                               "not a flag name",
		"flags: {a: [1, 2]}":                            "needs a string",
		"flags: {a_b: 1, a-b: 2}":                       "the same flag",
		"flags: {a: 9223372036854775807}":               "put it in quotes",
		"flags: {memory_limit_hard_bytes: 4Gi}":         "plain number of bytes",
		"flags: {unlock_experimental_flags: false}":     "can only be true",
		"flags: {umask: 077}":                           "is octal",
		"patches: [{target: {kind: Job}, patch: a}]":    "applied by the operator",
		"tserver: {resources: {limit: {cpu: 1}}}":       "'limit' not allowed",
		"master: {replicas: 2}":                         "/master/replicas",
		"tserver: {replica: 2}":                         "'replica' not allowed",
		"tserver: {storage: {size: 50}}":                "give it a unit",
		"tserver: {ports: {web: 7050}}":                 "must differ",
		"master: {ui: {nodePort: 30000}}":               "needs ui.type",
		"master: {extraEnv: [{name: POD_NAME}]}":        "the chart sets it",
		"clock: {source: builtin}":                      "needs clock.servers",
		"image: {tag: 1.18}":                            "/image/tag",
		"suspend: other-tserver-0":                      "a pod of this cluster",
		"overrideRule: Everything":                      "TabletsKeepMajority",
		"operator: {managed: true, masterList: []}":     "/operator/masterList",
		"tserver: {storage: {wal: {size: 100m}}}":       "storage.wal.size is below",
		"tserver: {storage: {accessModes: [ReadOnly]}}": "ReadWriteOnce",
	} {
		_, err := install{name: "demo", values: values}.render(t)
		assert.ErrorContains(t, err, want, values)
	}
}

func TestAReleaseNameMustFitIntoHostNames(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"a.b", "1st", strings.Repeat("a", 32)} {
		_, err := install{name: name}.render(t)
		assert.ErrorContains(t, err, "host name", name)
	}
}

func TestTheChartAloneRefusesToStrandData(t *testing.T) {
	t.Parallel()
	running := slices.Collect(maps.Values(render(t, "")))
	var claims []runtime.Object
	for _, pod := range []string{"demo-master-2", "demo-tserver-2", "demo-tserver-tserver-7"} {
		claims = append(claims, &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "db", Name: "data-0-" + pod}})
	}
	for _, c := range []struct {
		existing        []runtime.Object
		values, refusal string
	}{
		{running, "master: {replicas: 5}", "master.replicas cannot change from 3 to 5. Adding or removing masters"},
		{running, "master: {storage: {size: 11Gi}}", "growing volumes need the operator"},
		{running, "clusterDomain: example.com", "from cluster.local to example.com. It is stored with the data"},
		{running, "tserver: {storage: {dataDisks: 2}}", "dataDisks cannot change"},
		{running, "tserver: {storage: {wal: {size: 1Gi}}}", "wal cannot change from shared to separate"},
		{running, "tserver: {storage: {storageClassName: fast}}", "storageClassName cannot change"},
		{running, "tserver: {ports: {rpc: 7000}}", "tserver.ports.rpc cannot change"},
		{claims, "tserver: {replicas: 2}", "the claims of 3 tservers"},
		{claims, "master: {replicas: 1}", "the claims of 3 masters"},
	} {
		_, err := install{name: "demo", values: c.values, existing: c.existing}.render(t)
		require.ErrorContains(t, err, c.refusal)
	}
	for _, values := range []string{
		"tserver: {replicas: 4}", "tserver: {replicas: 2}", "master: {storage: {size: 10240Mi}}", "hibernated: true",
		"{master: {replicas: 5}, tserver: {replicas: 1}, operator: {managed: true}}",
	} {
		install{name: "demo", values: values, existing: slices.Concat(running, claims)}.mustRender(t)
	}
}
