package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/yaml"
)

// The programs of Helm's two major versions.
const (
	Helm3 = "helm"
	Helm4 = "helm4"
)

// Chart is a cluster that is made from the packaged chart, with no operator.
type Chart struct {
	*Kudu

	helm, folder, archive, values string
}

// NewChart packages helm-charts/kudu into a folder outside the checkout, and installs nothing yet.
func NewChart(t *testing.T, helm string, options ...Option) *Chart {
	t.Helper()
	k, spec := resolve(t, options)
	c := &Chart{Kudu: k, helm: helm, folder: t.TempDir()}
	Run(t, helm, "package", RepoPath("helm-charts/kudu"), "--destination", c.folder)
	archives, err := filepath.Glob(filepath.Join(c.folder, "*.tgz"))
	require.NoError(t, err)
	require.Len(t, archives, 1)
	values, err := yaml.Marshal(spec)
	require.NoError(t, err)
	c.archive, c.values = archives[0], c.write("values.yaml", string(values))
	return c
}

// InstallChart installs the packaged chart with Helm 3 alone.
func InstallChart(t *testing.T, options ...Option) *Kudu {
	t.Helper()
	c := NewChart(t, Helm3, options...)
	require.NoError(t, c.Release("install"))
	c.RequireKsckClean()
	return c.Kudu
}

func (c *Chart) write(name, text string) string {
	c.t.Helper()
	path := filepath.Join(c.folder, name)
	require.NoError(c.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Helm runs `helm COMMAND RELEASE ARGS...`.
func (c *Chart) Helm(command string, args ...string) (string, error) {
	return Try(c.helm, append([]string{command, c.Name, "--namespace", c.Namespace}, args...)...)
}

// Release runs helm install or upgrade with the first values and the arguments, and waits.
func (c *Chart) Release(command string, args ...string) error {
	_, err := c.Helm(command, append([]string{c.archive, "--values", c.values, "--wait"}, args...)...)
	return err
}

// Sync does what Argo CD does: it only renders, prunes, and runs both hooks every time. It returns
// the hooks' verdicts, or that of the one that failed as the error.
func (c *Chart) Sync(args ...string) (before, after string, err error) {
	c.t.Helper()
	render := func(what ...string) string {
		manifest, err := c.Helm("template", slices.Concat([]string{c.archive, "--values", c.values}, args, what)...)
		require.NoError(c.t, err)
		return c.write("manifest.yaml", manifest)
	}
	if before, err = c.runHook("prepare", render("--show-only", "templates/hook-prepare.yaml")); err != nil {
		return "", "", err
	}
	c.Kubectl("apply", "--filename", render("--no-hooks"), "--prune", "--prune-allowlist=core/v1/Service",
		"--selector", "app.kubernetes.io/instance="+c.Name)
	c.Kubectl("rollout", "status", "statefulset")
	after, err = c.runHook("settle", render("--show-only", "templates/hook-settle.yaml"))
	return before, after, err
}

func (c *Chart) runHook(hook, manifest string) (string, error) {
	c.t.Helper()
	c.Kubectl("create", "--filename", manifest)
	return c.FinishHook(hook)
}

// FinishHook waits for a hook's Job to end, deletes it, and returns its termination message.
func (c *Chart) FinishHook(hook string) (string, error) {
	c.t.Helper()
	name, job := c.Name+"-"+hook, &batchv1.Job{}
	Eventually(c.t, "the end of "+name, func() error {
		if c.Read(name, job); job.Status.Succeeded+job.Status.Failed == 0 {
			return errors.New("it runs")
		}
		return nil
	})
	verdict := c.Kubectl("get", "pods", "--selector", "batch.kubernetes.io/controller-uid="+string(job.UID),
		"--output", "jsonpath={..terminated.message}")
	c.t.Log(c.Kubectl("logs", "job/"+name, "--tail=20"))
	c.Kubectl("delete", "job", name, "--cascade=foreground")
	if job.Status.Failed > 0 {
		return "", fmt.Errorf("%s failed: %s", name, verdict)
	}
	return verdict, nil
}
