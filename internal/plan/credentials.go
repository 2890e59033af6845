package plan

import (
	"fmt"
	"strings"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// A message names no more principals than this.
const principalsNamed = 5

// credentialsRefusal keeps a server from starting or restarting with credentials that cannot work.
func (v *view) credentialsRefusal() *Stall {
	if v.Spec.Hibernated {
		return nil
	}
	if problem := v.Credentials.Problem; problem != "" {
		return stalled("BadCredentials", "%s. Supply it, or name another in spec.security.", problem)
	}
	keytab := v.Credentials.Keytab
	if keytab == nil {
		return nil
	}
	var missing []string
	for _, group := range v.Groups(cluster.Roles...) {
		// A server that is being removed needs its key until it is empty.
		for _, server := range v.Snapshot.Servers(group, max(v.Wanted(group), v.counts[group])) {
			if len(keytab.Versions(server.Host())) == 0 {
				missing = append(missing, keytab.Principal(server.Host()))
			}
		}
	}
	if len(missing) == 0 && !keytab.BeginsWithServer {
		return stalled("BadCredentials", "Kudu's tools log in as the first principal of the keytab in Secret %q, which is not a server's. Put %s first.",
			v.Spec.Security.Kerberos.KeytabSecretName, keytab.Principal(v.Server(cluster.MasterGroup, 0).Host()))
	} else if len(missing) == 0 {
		return nil
	}
	names := strings.Join(missing[:min(len(missing), principalsNamed)], ", ")
	if len(missing) > principalsNamed {
		names += fmt.Sprintf(" and %d more", len(missing)-principalsNamed)
	}
	return stalled("MissingPrincipal", "The keytab in Secret %q has no AES key for %s. Create each principal, add it to the keytab, and update the Secret.",
		v.Spec.Security.Kerberos.KeytabSecretName, names)
}

// keyChanged goes by the server's own key, so that adding a new server's restarts nobody.
func keyChanged(ordinal int, started, wanted cluster.Start) bool {
	return ordinal < min(len(started.KeyVersions), len(wanted.KeyVersions)) && started.KeyVersions[ordinal] != wanted.KeyVersions[ordinal]
}
