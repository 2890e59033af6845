package cluster

import (
	"net"

	"kuduoperator.io/kudu-operator/internal/kerberos"
)

// Credentials is what the objects named in spec.security hold.
type Credentials struct {
	// Keytab is nil only without Kerberos. One that cannot be read has no keys.
	Keytab *kerberos.Keytab
	// WebCertificate is the web port's own certificate, in DER.
	WebCertificate []byte
	// Digest changes with spec.security, krb5.conf and the certificates. Nothing secret goes into it.
	Digest string
	// Problem says which object is missing or unusable, and quotes nothing from it.
	Problem string
}

// Host is the server's name in DNS and in its Kerberos principal.
func (s Server) Host() string {
	host, _, _ := net.SplitHostPort(s.Address)
	return host
}

// KeyVersions lists, by ordinal, the version of each server's newest Kerberos key, up to the first server that has none.
func (s *Snapshot) KeyVersions(group GroupID) []int {
	var newest []int
	for s.Credentials.Keytab != nil {
		versions := s.Credentials.Keytab.Versions(s.Server(group, len(newest)).Host())
		if len(versions) == 0 {
			break
		}
		newest = append(newest, versions[0])
	}
	return newest
}
