// Package kdc runs MIT's Kerberos KDC for one test.
package kdc

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Realm is the realm of every test.
const Realm = "EXAMPLE.COM"

// KDC is a running KDC, with its files in Dir.
type KDC struct {
	Dir string
	// Config is the text of its clients' krb5.conf.
	Config string
	t      testing.TB
}

// Start serves on a free port of one of this machine's addresses until the test ends. Settings go into libdefaults.
func Start(t testing.TB, ip string, settings ...string) *KDC {
	listener, err := net.Listen("tcp", net.JoinHostPort(ip, "0"))
	require.NoError(t, err)
	address := listener.Addr().String()
	require.NoError(t, listener.Close())

	k := &KDC{Dir: t.TempDir(), t: t, Config: fmt.Sprintf(`[libdefaults]
  default_realm = %[1]s
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  rdns = false
  udp_preference_limit = 1
  %[3]s
[realms]
  %[1]s = {
    kdc = %[2]s
  }
`, Realm, address, strings.Join(settings, "\n  "))}
	profile := fmt.Sprintf(`[realms]
  %[1]s = {
    kdc_listen = %[2]s
    kdc_tcp_listen = %[2]s
    database_name = %[3]s/database
    key_stash_file = %[3]s/stash
  }
[logging]
  default = FILE:%[3]s/log
`, Realm, address, k.Dir)
	require.NoError(t, os.WriteFile(k.Path("krb5.conf"), []byte(k.Config), 0o600))
	require.NoError(t, os.WriteFile(k.Path("kdc.conf"), []byte(profile), 0o600))
	k.run("kdb5_util", "create", "-s", "-P", "only for this test")

	server := k.command("krb5kdc", "-n")
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	require.Eventually(t, func() bool { return strings.Contains(k.Log(), "commencing operation") }, time.Minute, 20*time.Millisecond)
	return k
}

// Path is that of a file in Dir.
func (k *KDC) Path(name string) string { return filepath.Join(k.Dir, name) }

// Log lists, among other things, every ticket that the KDC has issued.
func (k *KDC) Log() string {
	log, _ := os.ReadFile(k.Path("log"))
	return string(log)
}

// NewKeys gives the principals new keys, creating those that are new. It adds the keys to the named keytab, and returns all of that.
func (k *KDC) NewKeys(keytab string, principals ...string) []byte {
	return k.NewKeysOfType("aes256-cts,aes128-cts", keytab, principals...)
}

// NewKeysOfType is NewKeys with a list of encryption types.
func (k *KDC) NewKeysOfType(types, keytab string, principals ...string) []byte {
	for _, principal := range principals {
		// It fails for one that exists, and the next command fails if it failed for another reason.
		_ = k.command("kadmin.local", "addprinc", "-nokey", principal).Run()
	}
	k.run("kadmin.local", append([]string{"ktadd", "-k", k.Path(keytab), "-e", types}, principals...)...)
	file, err := os.ReadFile(k.Path(keytab))
	require.NoError(k.t, err)
	return file
}

// Login creates a user, and returns the environment in which Kudu's tools and its Java client act as that user.
func (k *KDC) Login(user string) []string {
	keytab, cache := user+".keytab", k.Path(user+".tickets")
	k.NewKeys(keytab, user)
	k.run("kinit", "-k", "-t", k.Path(keytab), "-c", cache, user)
	return []string{"KRB5_CONFIG=" + k.Path("krb5.conf"), "KRB5CCNAME=" + cache, "JDK_JAVA_OPTIONS=-Djava.security.krb5.conf=" + k.Path("krb5.conf")}
}

func (k *KDC) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), "KRB5_CONFIG="+k.Path("krb5.conf"), "KRB5_KDC_PROFILE="+k.Path("kdc.conf"))
	return cmd
}

func (k *KDC) run(program string, args ...string) {
	output, err := k.command(program, args...).CombinedOutput()
	require.NoError(k.t, err, "%s, of Debian's krb5-kdc, krb5-admin-server or krb5-user: %s", program, output)
}
