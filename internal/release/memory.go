package release

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/postrender"
)

const (
	firstRetry = 2 * time.Second
	lastRetry  = 5 * time.Minute
	// cacheLag is how long the cache may lack what Helm wrote, before that counts as drift.
	cacheLag = 2 * time.Second
)

// Memory is what is remembered of a cluster's release between passes. Losing it costs at most one full pass.
type Memory struct {
	// Rendered is what the last successful pass applied.
	Rendered cluster.Rendered
	// Unserved names the objects that it left out, for lack of their CRD.
	Unserved []string
	// Failures counts the failed passes in a row for the current values.
	Failures int

	checked v1alpha1.ReleaseReceipt
	err     error
	// due is when the next full pass runs even if nothing changes.
	due time.Time
	// cacheDue is set while the cache has yet to show what Helm wrote.
	cacheDue time.Time
	// compared is the last judgement of a release that is to be adopted.
	compared comparison
}

// Resume takes over from an earlier operator, which left a receipt in status and what it rendered in the StatefulSets.
// Full passes are spread over the second half of the period, so that a restart starts none.
func (r *Releaser) Resume(receipt v1alpha1.ReleaseReceipt, rendered cluster.Rendered) Memory {
	return Memory{Rendered: rendered, checked: receipt, due: time.Now().Add(wait.Jitter(r.period/2, 1))}
}

// Receipt returns what the release was last found or made to match, or nil unless that was all of it.
func (m *Memory) Receipt() *v1alpha1.ReleaseReceipt {
	if m.err != nil || len(m.Unserved) > 0 || m.checked.Inputs == "" {
		return nil
	}
	return new(m.checked)
}

// Due returns when Apply must be called again, even if nothing changes.
func (m *Memory) Due() time.Time {
	if !m.cacheDue.IsZero() {
		return m.cacheDue
	}
	return m.due
}

// answers says whether the last full pass still holds.
func (m *Memory) answers(now v1alpha1.ReleaseReceipt) bool {
	if now == m.checked {
		m.cacheDue = time.Time{}
	}
	return now.Inputs == m.checked.Inputs && time.Now().Before(m.Due()) && (now == m.checked || m.err != nil || !m.cacheDue.IsZero())
}

// keep notes the outcome of a full pass that began with the state before.
func (m *Memory) keep(before v1alpha1.ReleaseReceipt, run *libraryRun, err error, period time.Duration) {
	if before.Inputs != m.checked.Inputs {
		m.Failures = 0
	}
	m.checked, m.err, m.cacheDue = before, err, time.Time{}
	if err != nil {
		m.due = time.Now().Add(min(firstRetry<<min(2*m.Failures, 10), lastRetry))
		m.Failures++
		return
	}
	if m.Unserved = run.unserved; len(m.Unserved) > 0 {
		period = min(period, unservedRetry)
	}
	m.Rendered, m.Failures, m.due = run.rendered, 0, time.Now().Add(period)
	if m.checked.Objects = run.versions.digest(); m.checked != before {
		m.cacheDue = time.Now().Add(cacheLag)
	}
}

// versions holds, for each object of a release, a mark that changes with all of it but its status.
type versions map[types.UID]string

func (v versions) note(object metav1.Object) {
	switch {
	// It only has the cluster's labels. One that loses the annotation is missed like one that is deleted.
	case object.GetAnnotations()["meta.helm.sh/release-name"] == "":
	case object.GetGeneration() > 0:
		v[object.GetUID()] = fmt.Sprint(object.GetGeneration(), object.GetLabels(), object.GetAnnotations(), len(object.GetOwnerReferences()))
	default:
		v[object.GetUID()] = object.GetResourceVersion()
	}
}

func (v versions) digest() string {
	digest, _ := postrender.Digest(v) // A map of strings always has a JSON form.
	return digest
}

// rendererDigest differs for every chart and every build of this program, since each may render the same values otherwise.
func rendererDigest(chart *chart.Chart) (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, err := os.Open(path) //nolint:gosec // It is this program.
	if err != nil {
		return "", err
	}
	// Go's linker puts the build ID, a digest of the whole program, in these first bytes.
	head, err := io.ReadAll(io.LimitReader(program, 32<<10))
	if err := errors.Join(err, program.Close()); err != nil {
		return "", err
	}
	return postrender.Digest([]any{head, chart})
}
