package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/test/kdc"
)

// The objects that NewKerberos makes, named as in config/samples/secured.yaml.
const (
	KeytabSecret      = "kudu-keytab"
	KerberosConfigMap = "krb5"
)

// logins holds, by namespace, the environment of its Kerberos superuser.
var logins sync.Map

// command runs a program as the superuser of the Kerberized cluster whose servers its arguments name, if there is one.
func command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	for namespace, env := range logins.Range {
		if strings.Contains(strings.Join(args, " "), fmt.Sprintf(".%s.svc.", namespace)) {
			cmd.Env = append(os.Environ(), env.([]string)...)
		}
	}
	return cmd
}

// Kerberos is a KDC, and a namespace with its krb5.conf and a keytab. The harness calls clusters there as the user "admin".
type Kerberos struct {
	*kdc.KDC
	Namespace string
	t         *testing.T
}

// NewKerberos makes a namespace whose keytab has the servers with these pod names.
func NewKerberos(t *testing.T, pods ...string) *Kerberos {
	t.Helper()
	nodes := &corev1.NodeList{}
	require.NoError(t, Client(t).List(t.Context(), nodes))
	// The tests share the nodes' network, which is all that pods can reach.
	k := &Kerberos{kdc.Start(t, nodes.Items[0].Status.Addresses[0].Address), NewNamespace(t), t}
	logins.Store(k.Namespace, k.Login("admin"))
	k.put(&corev1.ConfigMap{ObjectMeta: k.named(KerberosConfigMap), Data: map[string]string{"krb5.conf": k.Config}})
	k.AddKeys("kudu", pods...)
	return k
}

// Option puts a cluster into the namespace, and turns Kerberos on.
func (k *Kerberos) Option() Option {
	return func(s *settings) {
		InNamespace(k.Namespace)(s)
		Spec(fmt.Sprintf("security: {kerberos: {realm: %s, keytabSecretName: %s, configMapName: %s, users: [admin], superusers: [admin]}}", kdc.Realm, KeytabSecret, KerberosConfigMap))(s)
	}
}

// AddKeys gives the pods' principals of a service new keys, adds those to the Secret, and returns the whole keytab.
func (k *Kerberos) AddKeys(service string, pods ...string) []byte {
	k.t.Helper()
	var principals []string
	for _, pod := range pods {
		principals = append(principals, service+"/"+(&Kudu{Namespace: k.Namespace}).Host(pod))
	}
	return k.AddPrincipals(principals...)
}

// AddPrincipals is AddKeys for principals that are named in full.
func (k *Kerberos) AddPrincipals(principals ...string) []byte {
	k.t.Helper()
	keytab := k.NewKeys("servers", principals...)
	k.put(&corev1.Secret{ObjectMeta: k.named(KeytabSecret), Data: map[string][]byte{"keytab": keytab}})
	return keytab
}

// IssueCertificate puts a new certificate for all of the namespace's Services into a Secret. It returns the files' paths.
func (k *Kerberos) IssueCertificate(secret string) (certificate, key string) {
	k.t.Helper()
	Run(k.t, "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=kudu", "-out", k.Path("tls.crt"), "-keyout", k.Path("tls.key"),
		"-addext", "subjectAltName=DNS:"+(&Kudu{Namespace: k.Namespace}).Host("*"))
	data := map[string][]byte{}
	for _, name := range []string{"tls.crt", "tls.key"} {
		var err error
		data[name], err = os.ReadFile(k.Path(name))
		require.NoError(k.t, err)
	}
	k.put(&corev1.Secret{ObjectMeta: k.named(secret), Data: data})
	return k.Path("tls.crt"), k.Path("tls.key")
}

func (k *Kerberos) named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: k.Namespace, Name: name}
}

func (k *Kerberos) put(object client.Object) {
	k.t.Helper()
	kube := Client(k.t)
	require.NoError(k.t, client.IgnoreAlreadyExists(kube.Create(k.t.Context(), object)))
	require.NoError(k.t, kube.Update(k.t.Context(), object))
}
