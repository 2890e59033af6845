// Package kerberos logs in to a Kudu server with a ticket made from that server's own key, as a KDC would make it.
// So it needs no krb5.conf, and dials nothing.
package kerberos

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/types"
)

const service = "kudu"

// usableTypes are the kinds of key that tickets are made from, best supported first.
var usableTypes = []int32{
	etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA1_96,
	etypeID.AES256_CTS_HMAC_SHA384_192, etypeID.AES128_CTS_HMAC_SHA256_128,
}

// Keytab holds the servers' keys in one realm. It never prints them.
type Keytab struct {
	// BeginsWithServer says that the first principal, as which Kudu's own tools log in, is a server's.
	BeginsWithServer bool

	realm string
	// keys holds one key for each host and version.
	keys map[string]map[int]types.EncryptionKey
}

// ParseKeytab reads a keytab file. With an error it returns a keytab that has no key.
func ParseKeytab(file []byte, realm string) (*Keytab, error) {
	k := &Keytab{realm: realm, keys: map[string]map[int]types.EncryptionKey{}}
	parsed := keytab.New()
	// The library's errors quote the file.
	if parsed.Unmarshal(file) != nil {
		return k, errors.New("it is not a keytab file")
	}
	for _, keyType := range slices.Backward(usableTypes) {
		for i, entry := range parsed.Entries {
			name := entry.Principal.Components
			isServer := entry.Principal.Realm == realm && len(name) == 2 && name[0] == service
			k.BeginsWithServer = k.BeginsWithServer || isServer && i == 0
			if !isServer || entry.Key.KeyType != keyType {
				continue
			}
			if k.keys[name[1]] == nil {
				k.keys[name[1]] = map[int]types.EncryptionKey{}
			}
			k.keys[name[1]][int(entry.KVNO)] = entry.Key
		}
	}
	return k, nil
}

// Format keeps the keys out of logs.
func (k *Keytab) Format(state fmt.State, _ rune) { _, _ = fmt.Fprint(state, "a keytab for ", k.realm) }

// Principal is the name of the server on host.
func (k *Keytab) Principal(host string) string { return service + "/" + host + "@" + k.realm }

// Versions lists the versions of a server's usable keys, newest first.
func (k *Keytab) Versions(host string) []int {
	return slices.SortedFunc(maps.Keys(k.keys[host]), func(a, b int) int { return b - a })
}
