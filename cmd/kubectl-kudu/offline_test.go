package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"kuduoperator.io/kudu-operator/internal/admission"
)

// offline runs a command line that must need no cluster, and returns all that it printed.
func offline(t *testing.T, args ...string) (string, int) {
	t.Helper()
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "none"))
	file, err := os.Create(filepath.Join(t.TempDir(), "output"))
	require.NoError(t, err)
	defer file.Close()
	s := newSession()
	s.out, s.errOut = newScreen(file), newScreen(file)
	code := run(t.Context(), s, args)
	text, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	return string(text), code
}

func TestVerifyAcceptsTheSamples(t *testing.T) {
	said, code := offline(t, "verify", "-k", "../../config/samples", "-o", "yaml")
	require.Zero(t, code, said)
	require.Contains(t, said, "kind: KuduRestore")
	said, code = offline(t, "verify", "-f", "../../config/samples/secured.yaml")
	require.Zero(t, code, said)
}

func TestVerifyGivesEachVerdict(t *testing.T) {
	const head = "apiVersion: kuduoperator.io/v1alpha1\nmetadata: {name: demo}\nkind: "
	for manifest, want := range map[string]string{
		head + "KuduCluster\nspec: {tserver: {replica: 3}}":                                                                `unknown field "spec.tserver.replica"`,
		head + "KuduCluster\nspec: {clock: {source: builtin}}":                                                             "needs clock.servers",
		head + "KuduCluster\nspec: {image: {tag: 1.20}}":                                                                   "must be of type string",
		head + "KuduCluster\nspec: {image: {tag: 1.16.0}}":                                                                 "1.17 or later",
		head + "KuduCluster\nspec: {flags: {fs_wal_dir: /x}}":                                                              "fs_wal_dir",
		head + "KuduCluster\nspec: {master: {extraVolumes: [{name: a, hostPath: {path: /a}}]}}":                            "baseline",
		head + "KuduCluster\nspec: {\"\\e[2J\": 1}":                                                                        `\x1b[2J`,
		head + "KuduBackup\nspec: {cluster: demo, storage: {claim: a}, schedule: never}":                                   "spec.schedule",
		head + "KuduOperation\nspec: {cluster: a, type: Job, job: {image: a, volumes: [{name: a, hostPath: {path: /a}}]}}": "baseline",
		head + "KuduClusters":                                     `no kind "KuduClusters"`,
		"apiVersion: kudu.apache.org/v1\nkind: KuduCluster":       "must be kuduoperator.io/v1alpha1",
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: demo}": "found no object",
	} {
		path := filepath.Join(t.TempDir(), "manifest.yaml")
		require.NoError(t, os.WriteFile(path, []byte(manifest), 0o600))
		said, code := offline(t, "verify", "-f", path)
		assert.Equal(t, exitFailed, code, manifest)
		assert.Contains(t, said, want)
	}
}

func TestAWrongCommandLineExitsWith2(t *testing.T) {
	for _, args := range [][]string{{"stats"}, {"status", "-o", "wide"}, {"scale", "demo"}, {"verify"}, {"cli", "table", "list"}, {"create", "a", "--image", "kudu"}} {
		said, code := offline(t, args...)
		assert.Equal(t, exitUsage, code, said)
	}
}

func TestEverySettingSaysWhatItTriggers(t *testing.T) {
	kind, err := admission.Load(kindCluster)
	require.NoError(t, err)
	for _, p := range withTriggers(parameters("", kind.Schema.Properties["spec"])) {
		assert.NotEmpty(t, p.Triggers, "add %s to triggers in params.go", p.Path)
	}
	said, _ := offline(t, "params", "tserver.storage.size")
	assert.Regexp(t, `tserver.storage.size +quantity +50Gi +grows the claims`, said)
}

func TestNoTextSteersATerminal(t *testing.T) {
	out := &screen{colour: true}
	assert.Equal(t, "\x1b[31ma\\u001b]0;b\\u0007\\u009b\\u000d\\u202e c\ufffd\x1b[0m", out.render(paint(red, "a\x1b]0;b\a\u009b\r\u202e\nc\x9b")))
}

func TestTimeLeftGoesByBytesAndThenByCount(t *testing.T) {
	m, start := &meter{}, time.Now()
	left := func(step string, done, bytes int64, after time.Duration) time.Duration {
		estimate, known := m.timeLeft(tally{stage: step, done: done, total: 4, bytesLeft: bytes}, start.Add(after))
		if !known {
			return -1
		}
		return estimate
	}
	require.EqualValues(t, -1, left("Move", 0, 1000, 0))
	require.Equal(t, 90*time.Second, left("Move", 2, 900, 10*time.Second))
	require.Equal(t, 85*time.Second, left("Move", 2, 900, 15*time.Second))
	require.EqualValues(t, -1, left("Restart", 0, 0, time.Minute))
	require.Equal(t, 3*time.Minute, left("Restart", 1, 0, 2*time.Minute))
}

func TestABarShowsWhatAJobsLogReports(t *testing.T) {
	for line, want := range map[string]string{
		"Checksum running for 5s: 9/12 replicas remaining (49.80M from disk, 1.20M rows summed)": "████░░░░░░░░░░░░ 3/12 replicas, 49.80M read from disk",
		"Progress: 1/3 tables, 6/12 tablets":                                                     "████████░░░░░░░░ 6/12 tablets, 1/3 tables",
		"Progress: 0/1 tables, 3221225472/4294967296 bytes":                                      "████████████░░░░ 0/1 tables, 1.0 GiB left",
		"Progress: 0/0 tables, 0/0 bytes":                                                        "░░░░░░░░░░░░░░░░ 0/0 tables",
	} {
		assert.Equal(t, want, progressIn(line).String())
	}
	assert.Nil(t, progressIn(`Backing up "Progress: 1/3 tables, 6/12 tablets"`))
}

func TestRenameTakesAnyName(t *testing.T) {
	names, err := parseRenames([]string{`a=b`, `x\=1=y\=2`, `c=d=e`, `dos\path\\=f,g`, "two\nlines=one"})
	require.NoError(t, err)
	assert.Equal(t, fields{"a": "b", "x=1": "y=2", "c": "d=e", `dos\path\`: "f,g", "two\nlines": "one"}, names)
	for _, pairs := range [][]string{{"a"}, {"=b"}, {"a="}, {`a\=b`}, {"a=b", "a=c"}} {
		_, err := parseRenames(pairs)
		assert.ErrorContains(t, err, "--rename", pairs)
	}
}

func TestAReportHoldsNoSecret(t *testing.T) {
	var object fields
	require.NoError(t, yaml.Unmarshal([]byte(`
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: "x leak1"
    kuduoperator.io/started-with: '{"flags": {"key_password_cmd": "leak2"}}'
env: [{name: ANY, value: "leak3 \"quoted\"\nleak4 line"}, {name: KUDU_USER_NAME, value: kept1}]
args: [-p, leak5]
patches: [{patch: leak6}]
jars: ["https://user:leak7@example.com/kept2.jar?signature=leak8"]
data: {tserver.flags: "--a_password=leak9\n--kept3=1"}
volumes: [{secret: {secretName: kept4}}]`), &object))
	r := newRedactor()
	text := r.document(object)
	require.Equal(t, map[string]bool{"kept4": true}, r.secretNames)
	r.learnSecret(map[string][]byte{"key": []byte("leak10-in-a-secret\n")})
	text = r.scrubber()(text + `log: leak3 "quoted", leak4 line, leak10-in-a-secret`)
	require.NotContains(t, text, "leak")
	for _, kept := range []string{"kept1", "kept2", "kept3", "kept4"} {
		require.Contains(t, text, kept)
	}
}
