// Package harness drives real Kudu clusters in hack/sandbox for the end-to-end
// tests. Every helper fails its test rather than return an error.
//
// A test that calls t.Parallel must keep to its own namespace. One that touches
// a node or the operator must not call it, and so runs alone.
package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

const (
	// patience bounds every wait and command. It only tells a hang from a busy machine.
	patience     = 5 * time.Minute
	pollInterval = 250 * time.Millisecond
)

// sandbox is the sandbox's state folder, as hack/sandbox exec names it.
var sandbox = os.Getenv("KUDU_SANDBOX")

var connect = sync.OnceValues(func() (client.WithWatch, error) {
	if sandbox == "" {
		return nil, errors.New("these tests delete nodes and disks, so they only run in the sandbox: use make test-e2e")
	}
	log.SetLogger(logr.Discard())
	scheme := runtime.NewScheme()
	restConfig, err := config.GetConfig()
	if err := errors.Join(err, clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	return client.NewWithWatch(restConfig, client.Options{Scheme: scheme})
})

// Client returns an uncached client with an administrator's rights.
func Client(t *testing.T) client.WithWatch {
	t.Helper()
	kube, err := connect()
	require.NoError(t, err)
	return kube
}

// RepoPath returns the path of a file that is named from the repository's root.
func RepoPath(name string) string { return filepath.Join("..", "..", name) }

// Eventually waits until check returns nil, and else fails with its last error.
func Eventually(t *testing.T, what string, check func() error) {
	t.Helper()
	within(t, patience, what, check)
}

func within(t *testing.T, limit time.Duration, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(limit)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s: %v", what, err)
		}
		time.Sleep(pollInterval)
	}
}

// Try runs a program and returns its standard output. The error holds all that it printed.
func Try(program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := command(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%s %s: %w\n%s%s", program, strings.Join(args, " "), err, &stdout, &stderr)
	}
	return stdout.String(), nil
}

// Run is Try for a program that must succeed.
func Run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := Try(program, args...)
	require.NoError(t, err)
	return out
}

// report adds a program's output to the test's log.
func report(t *testing.T, program string, args ...string) {
	t.Helper()
	out, err := Try(program, args...)
	if err != nil {
		t.Log(err)
		return
	}
	t.Logf("%s %s\n%s", program, strings.Join(args, " "), out)
}
