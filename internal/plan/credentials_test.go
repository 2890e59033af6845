package plan

import (
	"testing"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kerberos"
)

// giveKeys makes a keytab for the one master, and for the tservers with these versions by ordinal.
func (f fixture) giveKeys(versions ...uint8) {
	keys := keytab.New()
	add := func(server cluster.Server, version uint8) {
		require.NoError(f.t, keys.AddEntry("kudu/"+server.Host(), "R", "password", f.Now, version, etypeID.AES128_CTS_HMAC_SHA1_96))
	}
	add(f.Server(master, 0), 1)
	for ordinal, version := range versions {
		add(f.Server(tserver, ordinal), version)
	}
	file, err := keys.Marshal()
	require.NoError(f.t, err)
	f.Credentials.Keytab, err = kerberos.ParseKeytab(file, "R")
	require.NoError(f.t, err)
	f.Spec.Security.Kerberos = &v1alpha1.Kerberos{Realm: "R", KeytabSecretName: "keys"}
	f.render(tserver, func(start *cluster.Start) { start.KeyVersions = f.KeyVersions(tserver) })
}

func TestNewAndLeavingServersNeedTheirPrincipals(t *testing.T) {
	f := settled(t, 1, 3)
	refusal := func() *Stall {
		_, stall := New(f.Snapshot).Hold()
		return stall
	}
	f.giveKeys(1, 1, 1)
	require.Nil(t, refusal())

	f.Credentials.Keytab.BeginsWithServer = false
	require.Contains(t, refusal().Message, "Put kudu/demo-master-0.db.svc.cluster.local@R first")

	f.Spec.TServer.Replicas = 10
	require.Contains(t, refusal().Message, "kudu/demo-tserver-7.db.svc.cluster.local@R and 2 more")

	f.Spec.TServer.Replicas = 2
	f.giveKeys(1, 1)
	require.Contains(t, refusal().Message, "kudu/demo-tserver-2.db.svc.cluster.local@R.")

	f.Spec.TServer.Replicas, f.Spec.Hibernated = 3, true
	require.Nil(t, refusal())
}

func TestAMastersOutsideNameNeedsAPrincipalAndHoldsUpNothing(t *testing.T) {
	f := exposed(t)
	f.giveKeys(1, 1, 1)
	f.requireStall("MissingOutsidePrincipal", "no AES key for kudu/demo-master-0.test@R. Create")

	f.assign("demo-master-0", "203.0.113.5")
	f.requireStall("MissingOutsidePrincipal", "IP address 203.0.113.5 for demo-master-0")
	require.Equal(t, "Restart", f.decide().Plan.Operation)

	f.assign("demo-master-0", f.Server(master, 0).Host())
	require.Nil(t, f.decide().Stall, "the tservers' outside names need no key")
}

func TestOnlyAServerWhoseKeyChangedRestarts(t *testing.T) {
	f := settled(t, 1, 3)
	for ordinal := range 3 {
		f.pod(tserver, ordinal).Started.KeyVersions = []int{1, 1, 1}
	}
	outdated := func() (names []string) {
		for _, server := range f.Existing(cluster.Roles...) {
			if newView(f.Snapshot).outdated(server) != "" {
				names = append(names, server.Name)
			}
		}
		return names
	}
	f.giveKeys(1, 1, 1, 5)
	require.Empty(t, outdated())
	f.giveKeys(1, 2, 1)
	require.Equal(t, []string{"demo-tserver-1"}, outdated())
}
