package helmcharts_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	rebalancerRun = "operator: {managed: true, rebalanceRun: 7}"

	oneReplica   = `printf 'Tablet id: a\nData state: TABLET_DATA_READY\n'`
	oneTombstone = `printf 'Tablet id: a\nData state: TABLET_DATA_TOMBSTONED\n'`
	balanced     = "rebalancing is complete: cluster is balanced (moved 4 replicas)"
)

func (o objects) jobs() (jobs []*batchv1.Job) {
	for _, object := range o {
		if job, ok := object.(*batchv1.Job); ok {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// job runs a Job's rendered script, to test what it makes of answers that real Kudu seldom gives.
// "kudu GROUP COMMAND" runs the program GROUP-COMMAND, and time passes only by sleep.
type job struct {
	*server
	// live is the release that exists.
	live objects
}

func newJob(t *testing.T, live objects) *job {
	j := &job{server: newServer(t, "demo-master-0", ""), live: live}
	j.create("calls")
	// Every child holds the Job's output open, so that none outlives the test.
	j.write("clock.sh", `unset SECONDS; SECONDS=0; sleep() { SECONDS=$((SECONDS + 20)); }
if [[ -z ${JOB:-} ]]; then export JOB=$$; exec 9>&1; fi`)
	j.program("kudu", `echo "$*" >>"$ROOT/calls"; exec "$1-$2" "${@:3}"`)
	for _, name := range []string{"cluster-ksck", "table-list", "tablet-change_config", "master-set_flag", "tserver-state", "tserver-unregister", "remote_replica-list"} {
		j.program(name, "")
	}
	j.program("cluster-rebalance", "echo '"+balanced+"'")
	j.program("master-list", "echo FOLLOWER,other:8051; echo LEADER,leader:8051")
	return j
}

// register lists a tserver u0, u1… for each "heartbeat,state".
func (j *job) register(servers ...string) {
	var list strings.Builder
	for i, server := range servers {
		fmt.Fprintf(&list, "echo u%d,demo-tserver-%[1]d.db.svc.cluster.local:7050,%s\n", i, server)
	}
	j.program("tserver-list", list.String())
}

// place has the catalog list a one-replica tablet t0, t1… on each ordinal.
func (j *job) place(ordinals ...int) {
	var tablets []string
	for i, ordinal := range ordinals {
		tablets = append(tablets, fmt.Sprintf(`{"tablet_id":"t%d","replicas":[{"server_uuid":"u%d","addr":"demo-tserver-%[2]d.db.svc.cluster.local:7050"}]}`, i, ordinal))
	}
	j.program("web", `[[ $1 == leader:* ]] && echo '{"tablets":[`+strings.Join(tablets, ",")+`],"tablet_servers":[]}'`)
}

// run returns the termination message, after "ok: " or "failed: ".
func (j *job) run(rendered *batchv1.Job) string {
	container := rendered.Spec.Template.Spec.Containers[0]
	require.NotContains(j.t, container.Command[2], "$$", "Kubernetes would change the script")
	cmd := exec.CommandContext(j.t.Context(), "bash", "-c", container.Command[2], "job", j.path("termination"))
	cmd.Env = []string{"PATH=" + j.path("bin") + ":" + os.Getenv("PATH"), "ROOT=" + j.root, "TMPDIR=" + j.root, "BASH_ENV=" + j.path("clock.sh")}
	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
		} else if source, ok := j.live["ConfigMap/"+variable.ValueFrom.ConfigMapKeyRef.Name].(*corev1.ConfigMap); ok {
			cmd.Env = append(cmd.Env, variable.Name+"="+source.Data[variable.ValueFrom.ConfigMapKeyRef.Key])
		}
	}
	output, err := cmd.CombinedOutput()
	j.t.Log(string(output))
	if err != nil {
		return "failed: " + j.read("termination")
	}
	return "ok: " + j.read("termination")
}

func TestTheOperatorGetsNoHookAndAJobOnlyForARun(t *testing.T) {
	assert.Empty(t, render(t, "operator: {managed: true}").jobs())
	rendered := render(t, rebalancerRun)
	for name, object := range rendered {
		assert.NotContains(t, object.(metav1.Object).GetAnnotations(), "helm.sh/hook", name)
	}
	require.Len(t, rendered.jobs(), 1)
	job := rendered.jobs()[0]
	for _, metadata := range []metav1.ObjectMeta{job.ObjectMeta, job.Spec.Template.ObjectMeta} {
		assert.Equal(t, "rebalancer", metadata.Labels["app.kubernetes.io/component"])
		assert.Equal(t, "7", metadata.Annotations["kuduoperator.io/run"])
	}
	for values, same := range map[string]bool{
		rebalancerRun + "\ntserver: {replicas: 9}":   true,
		rebalancerRun + "\nimage: {tag: other}":      false,
		"operator: {managed: true, rebalanceRun: 8}": false,
	} {
		assert.Equal(t, same, render(t, values).jobs()[0].Name == job.Name, values)
	}
}

func TestAllThatOnlyTheChartAloneHasIsAHook(t *testing.T) {
	managed := render(t, "operator: {managed: true}")
	for name, object := range render(t, "") {
		assert.Equal(t, managed[name] == nil, object.(metav1.Object).GetAnnotations()["helm.sh/hook"] != "", name)
	}
}

func TestTheRebalancersExitCodeIsNotTrusted(t *testing.T) {
	rendered := render(t, rebalancerRun)
	for tool, want := range map[string]string{
		"echo '" + balanced + "'": "ok: " + balanced + "\n",
		"echo 'rebalancing is complete: time is up (moved 1 replicas)'":      "failed: Cannot rebalance: the rebalancer did not finish",
		"echo 'no tablet servers are reported' >&2; echo '" + balanced + "'": "failed: Cannot rebalance: the rebalancer saw no tablet servers",
		"echo 'Illegal state: unhealthy'; echo '1. Advice.'; exit 1":         "failed: Cannot rebalance: kudu cluster rebalance failed. Illegal state: unhealthy",
		`echo 'exit 1' >>"$ROOT/bin/cluster-ksck"; echo '` + balanced + "'":  "failed: Cannot confirm",
	} {
		j := newJob(t, rendered)
		j.program("cluster-rebalance", tool)
		assert.Contains(t, j.run(rendered.jobs()[0]), want)
	}
}
