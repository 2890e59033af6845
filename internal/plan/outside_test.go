package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// exposed has three tservers and one master, which all run with the address of their load balancer.
func exposed(t *testing.T) fixture {
	f := settled(t, 1, 3)
	f.Spec.External.Type, f.Outside, f.AskedFlags = v1alpha1.ExternalLoadBalancer, map[string]cluster.Outside{}, []string{flagAdvertised}
	for _, server := range f.Existing(cluster.Roles...) {
		f.assign(server.Name, server.Name+".test")
		flags := map[string]cluster.Flag{flagListening: {Value: "0.0.0.0:7052"}, flagAdvertised: {Value: server.Name + ".test:7050"}}
		if server.Role == master {
			f.Kudu.Masters[server.Ordinal].Flags = flags
		} else {
			f.Kudu.TServers[server.Ordinal].Flags = flags
		}
	}
	return f
}

func (f fixture) assign(pod, host string) {
	f.Outside[pod] = cluster.Outside{Created: f.Now, Assigned: cluster.Assigned{Host: host}, Address: host + ":7050", Port: 7052}
}

func TestOnlyTheServerWhoseOutsideAddressChangedRestarts(t *testing.T) {
	f := exposed(t)
	require.Nil(t, f.decide().Plan)
	f.assign("demo-tserver-1", "new.test")
	require.Equal(t, "RestartTServers", f.step().Name)
	require.Contains(t, f.step().Message, "demo-tserver-1")

	f.Spec.External.Type = v1alpha1.ExternalNone
	require.Nil(t, f.decide().Plan)
}

func TestNothingRestartsUntilEveryLoadBalancerHasAnAddress(t *testing.T) {
	f := exposed(t)
	f.assign("demo-tserver-1", "new.test")
	f.Outside["demo-tserver-2"] = cluster.Outside{Created: f.Now.Add(-time.Minute)}
	require.Nil(t, f.decide().Plan)
	f.requireStall("NoLoadBalancer", "demo-tserver-2-ext")
	require.True(t, f.decide().Stall.Passes)

	f.Outside["demo-tserver-2"] = cluster.Outside{Created: f.Now.Add(-time.Hour)}
	require.False(t, f.decide().Stall.Passes)
}

func TestAMasterThatNamesRemovedMastersRestarts(t *testing.T) {
	f := exposed(t)
	f.Kudu.Masters[0].Flags[flagMasters] = cluster.Flag{Value: "a:1,b:1,c:1"}
	require.Equal(t, "RestartMasters", f.step().Name)
}

func TestAMissingCRDIsReportedAndHoldsUpNoOperation(t *testing.T) {
	f := settled(t, 1, 3)
	f.Unserved = []string{`HTTPRoute "demo-master-ui"`}
	f.render(tserver, newTemplate)
	f.requireStall("MissingAPI", "demo-master-ui")
	require.Equal(t, "RestartTServers", f.step().Name)
}
