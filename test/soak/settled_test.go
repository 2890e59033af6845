//go:build e2e

package soak

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/test/harness"
)

// settle waits, with no help for the operator, until all that was asked for is done and nothing is left behind.
func (s *soak) settle() {
	began := time.Now()
	harness.Eventually(s.t, "the cluster to settle", func() error {
		s.stopIfOver()
		for _, check := range []func() error{s.checkReady, s.checkObjects, s.checkKudu} {
			if err := check(); err != nil {
				return err
			}
		}
		return nil
	})
	s.writer.WaitForMoreRows()
	s.requireNoOperatorCrash()
	s.counts.settling = append(s.counts.settling, time.Since(began))
	s.log("settled in %.0f s, after %d faults", time.Since(began).Seconds(), s.counts.faults)
}

func (s *soak) checkReady() error {
	if step := s.underWay(); step != "" {
		return fmt.Errorf("it is at %s", step)
	}
	for _, operation := range s.operations() {
		require.Equal(s.t, v1alpha1.OperationSucceeded, operation.Status.Phase, "%s: %s", operation.Name, operation.Status.Message)
	}
	if conditions := s.Get().Status.Conditions; !meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionReady) {
		return fmt.Errorf("it is not Ready: %v", meta.FindStatusCondition(conditions, v1alpha1.ConditionReady))
	}
	// A status outlives the operator that wrote it.
	_, _, err := s.leader()
	return err
}

func (s *soak) checkObjects() error {
	pods, servers := s.Pods(), s.want.servers(s.Name)
	if running := slices.Sorted(maps.Keys(pods)); !slices.Equal(running, servers) {
		return fmt.Errorf("the pods are %v, and not %v", running, servers)
	}
	for name, pod := range pods {
		if !steady(pod) || s.want.outdates(pod) {
			return fmt.Errorf("%s is outdated, unready or noted as quiesced", name)
		}
	}
	for name, claim := range s.Claims() {
		// A server that was down when it was scaled away keeps its claim.
		needed := slices.Contains(servers, strings.TrimPrefix(name, "data-0-")) || claim.Annotations[cluster.NoteRetired] == cluster.RetiredUnseen
		if !needed || claim.Annotations[cluster.NoteMaintenance] != "" {
			return fmt.Errorf("claim %s is left over, or noted as in maintenance mode", name)
		}
	}
	records := &corev1.SecretList{}
	if s.list(records); slices.ContainsFunc(records.Items, isPending) {
		return errors.New("a Helm upgrade is pending")
	}
	return nil
}

func (s *soak) checkKudu() error {
	report := s.readKsck()
	if len(report.Errors) > 0 || len(report.Tablets) == 0 {
		return fmt.Errorf("ksck sees %d tablets, and the errors %v", len(report.Tablets), report.Errors)
	}
	servers := report.masterVoters()
	for _, server := range report.TServers {
		servers = append(servers, podAt(server.Address))
		if out, err := harness.Try("kudu", "tserver", "quiesce", "status", server.Address, "--format=csv"); !strings.HasPrefix(out, "false,") {
			return errors.Join(err, fmt.Errorf("%s is quiesced: %s", server.Address, out))
		}
	}
	if slices.Sort(servers); !slices.Equal(servers, s.want.servers(s.Name)) {
		return fmt.Errorf("the voting masters and registered tservers are %v", servers)
	}
	// Unlike the list of tservers, this section also has identities that no longer exist.
	if out, err := harness.Try("kudu", "cluster", "ksck", s.MasterAddresses(), "--sections=TSERVER_STATES"); err != nil || strings.Contains(out, "MAINTENANCE_MODE") {
		return errors.Join(err, fmt.Errorf("maintenance mode may be left: %s", out))
	}
	return nil
}

func (s *soak) list(into client.ObjectList) {
	require.NoError(s.t, harness.Client(s.t).List(s.t.Context(), into, client.InNamespace(s.Namespace)))
}
