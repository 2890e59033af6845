//go:build kudu

package kudu_test

import (
	"crypto/tls"
	"net"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kuduoperator.io/kudu-operator/internal/kerberos"
	"kuduoperator.io/kudu-operator/internal/kudu"
	"kuduoperator.io/kudu-operator/test/kdc"
	"kuduoperator.io/kudu-operator/test/kudu/local"
)

func principalOf(server *local.Server) string {
	host, _, _ := net.SplitHostPort(server.Address)
	return "kudu/" + host
}

// clientWith returns a client that has no connection yet.
func (f *fixture) clientWith(keytab []byte, credentials kudu.Credentials) *kudu.Client {
	var err error
	credentials.Keytab, err = kerberos.ParseKeytab(keytab, kdc.Realm)
	require.NoError(f.t, err)
	client := kudu.NewClient(local.Dial)
	client.UseCredentials(credentials)
	f.t.Cleanup(client.Close)
	return client
}

func TestKerberizedCluster(t *testing.T) {
	f := describe(t, 1, 1)
	master, tserver := f.Masters[0], f.TServers[0]
	// The servers here share one host name, and are known by their addresses.
	realm := kdc.Start(t, "127.0.0.1", "ignore_acceptor_hostname = true")
	keytab := realm.NewKeys("servers", principalOf(master), principalOf(tserver))
	certificateFile, keyFile := realm.Path("tls.crt"), realm.Path("tls.key")
	require.NoError(t, exec.Command("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=kudu", "-out", certificateFile, "-keyout", keyFile).Run())
	certificate, err := tls.LoadX509KeyPair(certificateFile, keyFile)
	require.NoError(t, err)

	secured := []string{
		"--keytab_file=" + realm.Path("servers"), "--rpc_authentication=required", "--rpc_encryption=required", "--superuser_acl=kudu,admin",
		"--webserver_require_spnego", "--webserver_certificate_file=" + certificateFile, "--webserver_private_key_file=" + keyFile,
	}
	f.MasterFlags = append(append(f.MasterFlags, secured...), "--principal="+principalOf(master))
	f.TServerFlags = append(append(f.TServerFlags, secured...), "--principal="+principalOf(tserver))
	f.Env = realm.Login("admin")
	f.start()
	require.NoError(t, f.CreateTable(f.ctx, "events", 1, 2))
	web := kudu.Credentials{HTTPS: true, SPNEGO: true, WebCertificate: certificate.Certificate[0]}
	greet := func(keytab []byte) error { return f.clientWith(keytab, web).CheckIdentity(f.ctx, master.Server) }

	t.Run("is read and administered without the KDC", func(t *testing.T) {
		f.client = f.clientWith(keytab, web)
		assert.Len(t, f.settled().Tablets, 2)
		require.NoError(t, f.client.SetFlag(f.ctx, tserver.Address, "scanner_ttl_ms", "61000"))
		assert.Contains(t, f.kudu("tserver", "get_flags", tserver.Address, "--flags=scanner_ttl_ms"), "61000")
		assert.NotContains(t, realm.Log(), "kudu-operator")
	})
	t.Run("refuses a client without the key", func(t *testing.T) {
		plain := kudu.NewClient(local.Dial)
		defer plain.Close()
		err := plain.CheckIdentity(f.ctx, master.Server)
		require.ErrorContains(t, err, "wants a GSSAPI login")
		assert.False(t, kudu.Refused(err))
		require.ErrorContains(t, greet(kdc.Start(t, "127.0.0.1").NewKeys("other", principalOf(master))), "log in with Kerberos")
		require.ErrorContains(t, greet(realm.NewKeys("other", "kudu/other")), "no AES key for "+principalOf(master))
	})
	t.Run("must show the expected certificates", func(t *testing.T) {
		_, err := f.clientWith(keytab, kudu.Credentials{HTTPS: true, SPNEGO: true}).FreeBytes(f.ctx, local.WebAddress(tserver.Address))
		require.ErrorContains(t, err, "not the one in the Secret")

		// With this flag of Kudu's, the server vouches for another certificate than the one that it showed.
		const flag = "rpc_inject_invalid_channel_bindings_ratio"
		f.kudu("master", "set_flag", master.Address, flag, "1", "--force")
		require.ErrorContains(t, greet(keytab), "the TLS certificate is not the server's")
		master.Kill()
		require.NoError(t, master.Start(f.ctx))
	})
	t.Run("passes the liveness probe unless it is frozen", func(t *testing.T) {
		probe := func() error {
			return exec.Command("bash", "../../helm-charts/kudu/files/alive.sh", local.WebAddress(tserver.Address)).Run()
		}
		require.NoError(t, probe())
		require.NoError(t, tserver.Freeze())
		require.Error(t, probe())
		require.NoError(t, tserver.Thaw())
	})
	t.Run("is reached before and after it gets a new key", func(t *testing.T) {
		require.NoError(t, os.WriteFile(realm.Path("next"), keytab, 0o600))
		require.NoError(t, greet(realm.NewKeys("next", principalOf(master))))
		for _, keyType := range []string{"aes128-cts", "aes256-cts", "aes128-sha2", "aes256-sha2"} {
			onlyNew := realm.NewKeysOfType(keyType, keyType, principalOf(master))
			require.Error(t, greet(onlyNew))
			require.NoError(t, os.WriteFile(realm.Path("servers"), onlyNew, 0o600))
			require.NoError(t, greet(onlyNew), keyType)
		}
	})
}
