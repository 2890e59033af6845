package plan

import (
	"fmt"
	"net"
	"slices"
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

// missingOutsidePrincipal holds up nothing, since only clients outside Kubernetes need these keys.
// They ask for a ticket to the name by which they dial a master, and use its token for the tservers.
func (v *view) missingOutsidePrincipal() *Stall {
	keytab := v.Credentials.Keytab
	if keytab == nil {
		return nil
	}
	var missing []string
	for _, server := range v.running(cluster.MasterRole) {
		switch host, _, _ := net.SplitHostPort(v.Outside[server.Name].Address); {
		case host == "" || len(keytab.Versions(host)) > 0:
		case net.ParseIP(host) != nil:
			return stalled("MissingOutsidePrincipal", "Clients outside Kubernetes cannot log in, because they are told the IP address %s for %s, and Kerberos needs a name. "+
				"Set spec.external.domain, or a host for each master, and add those names' principals to the keytab.", host, server.Name)
		default:
			missing = append(missing, keytab.Principal(host))
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return stalled("MissingOutsidePrincipal", "Clients outside Kubernetes cannot log in, because the keytab in Secret %q has no AES key for %s. "+
		"Create each principal, add it to the end of the keytab, and update the Secret.", v.Spec.Security.Kerberos.KeytabSecretName, strings.Join(slices.Compact(missing), ", "))
}

// keyChanged goes by the server's own key, so that adding a new server's restarts nobody.
func keyChanged(ordinal int, started, wanted cluster.Start) bool {
	return ordinal < min(len(started.KeyVersions), len(wanted.KeyVersions)) && started.KeyVersions[ordinal] != wanted.KeyVersions[ordinal]
}
