package helmcharts_test

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
)

func kerberized(users string) string {
	return "security: {kerberos: {realm: EXAMPLE.COM, keytabSecretName: keys, configMapName: krb5" + cmp.Or(users, ", users: [kudu]") + "}}"
}

func TestRPCIsEncryptedByDefault(t *testing.T) {
	for _, role := range roles {
		assert.Contains(t, render(t, "").flags(role), "--rpc_encryption=required")
	}
}

func TestUserListsAlwaysAdmitTheServersOwnName(t *testing.T) {
	assert.Subset(t, render(t, kerberized("")).flags("master"), []string{"--rpc_authentication=required", "--superuser_acl=kudu", "--user_acl=kudu"})
	assert.Contains(t, render(t, kerberized(`, users: [spark, "*"]`)).flags("master"), "--user_acl=*")
	assert.Contains(t, render(t, kerberized(", users: []")+"\noperator: {managed: true}").flags("master"), "--user_acl=*", "as it was stored")
	assert.Subset(t, render(t, kerberized(", users: [spark], superusers: [ada]")).flags("tserver"), []string{"--superuser_acl=kudu,ada", "--user_acl=kudu,ada,spark"})
}

func TestSecurityCannotBeUndoneOrHalfSet(t *testing.T) {
	for values, want := range map[string]string{
		kerberized("") + "\nflags: {rpc_authentication: optional}":        "security.kerberos sets it",
		kerberized("") + "\ntserver: {flags: {rpc-encryption: optional}}": "security.kerberos sets it",
		kerberized(`, users: ["ada,*"]`):                                  "users",
		kerberized(", users: []"):                                         "users must say who",
		"flags: {keytab_file: /mine}":                                     "security.kerberos sets it",
		"security: {kerberos: {realm: EXAMPLE.COM}}":                      "keytabSecretName",
		"security: {web: {spnego: true}}":                                 "needs security.kerberos",
	} {
		_, err := install{name: "demo", values: values}.render(t)
		assert.ErrorContains(t, err, want, values)
	}
}

func TestProbesSuitTheWebPort(t *testing.T) {
	https := render(t, "security: {web: {tlsSecretName: tls}}").pod("tserver").Spec.Containers[0]
	assert.Equal(t, corev1.URISchemeHTTPS, https.LivenessProbe.HTTPGet.Scheme)
	spnego := install{name: "demo", values: kerberized(""), set: "security.web.spnego=true"}.mustRender(t).pod("tserver").Spec.Containers[0]
	assert.Equal(t, []string{"bash", "/etc/kudu/alive.sh", "127.0.0.1:8050"}, spnego.LivenessProbe.Exec.Command)
	assert.Nil(t, spnego.ReadinessProbe)
}

func TestServersAndJobsCheckTheKeytabFirst(t *testing.T) {
	const host = "demo-master-0.db.svc.cluster.local"
	s, keys := newServer(t, "demo-master-0", kerberized("")), keytab.New()
	s.write("config/master.flags", strings.ReplaceAll(s.read("config/master.flags"), "/etc/kudu-kerberos", s.root))
	add := func(name, realm string) {
		require.NoError(t, keys.AddEntry(name, realm, "password", time.Now(), 1, etypeID.AES128_CTS_HMAC_SHA1_96))
		file, err := keys.Marshal()
		require.NoError(t, err)
		s.write("keytab", string(file))
	}
	add("HTTP/"+host, "EXAMPLE.COM")
	add("kudu/"+host, "OTHER.COM")
	add("kudu/my-"+host, "EXAMPLE.COM")
	add("kudu/"+host+"host", "EXAMPLE.COM")
	s.requireRefusal("MissingPrincipal: the keytab has no key for kudu/" + host + "@EXAMPLE.COM")

	add("kudu/"+host, "EXAMPLE.COM")
	assert.Contains(t, s.start(), "--principal=kudu/_HOST@EXAMPLE.COM")

	job := func(env ...string) (string, error) {
		cmd := exec.Command("bash", "-c", "source kudu/files/job.sh; source kudu/files/job-login.sh", "job", s.path("termination"))
		cmd.Env = append(os.Environ(), "TMPDIR="+s.root, "KRB5_CLIENT_KTNAME="+s.path("keytab"), "KUDU_PRINCIPAL=kudu/"+host+"@EXAMPLE.COM")
		cmd.Env = append(cmd.Env, env...)
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	output, err := job()
	require.Error(t, err)
	assert.Contains(t, output, "first principal, which is not a server's")
	keys = keytab.New()
	add("kudu/"+host, "EXAMPLE.COM")
	add("HTTP/"+host, "EXAMPLE.COM")
	output, err = job()
	require.NoError(t, err, output)

	const outside = "OUTSIDE_MASTERS=a.test:7051 b.test:7051"
	add("kudu/a.test", "EXAMPLE.COM")
	output, err = job(outside)
	require.Error(t, err)
	assert.Contains(t, output, "no key for kudu/b.test@EXAMPLE.COM")
	add("kudu/b.test", "EXAMPLE.COM")
	output, err = job(outside)
	require.NoError(t, err, output)
}

func TestAPublishedUIReachesNoPodFromBeforeSPNEGO(t *testing.T) {
	before := render(t, kerberized(""))
	after := install{name: "demo", values: kerberized(""), set: "security.web.spnego=true,master.ui.type=NodePort,tserver.ui.type=NodePort"}.mustRender(t)
	for _, role := range roles {
		selectors := []labels.Set{after["Service/demo-"+role+"-ui"].(*corev1.Service).Spec.Selector}
		for _, object := range after {
			if policy, ok := object.(*networkingv1.NetworkPolicy); ok && policy.Labels["app.kubernetes.io/component"] == role {
				selectors = append(selectors, policy.Spec.PodSelector.MatchLabels)
			}
		}
		require.Len(t, selectors, 2)
		for _, selector := range selectors {
			assert.False(t, selector.AsSelector().Matches(labels.Set(before.pod(role).Labels)))
			assert.True(t, selector.AsSelector().Matches(labels.Set(after.pod(role).Labels)))
		}
	}
}

func TestKerberosChangesOnlyInAnUpgradeThatLeavesThePodsStopped(t *testing.T) {
	asleep := render(t, "hibernated: true")
	upgrade := install{name: "demo", values: kerberized(""), existing: []runtime.Object{asleep["ConfigMap/demo-config"]}}
	_, err := upgrade.render(t)
	require.ErrorContains(t, err, "hibernated=true first")
	assert.Contains(t, newJob(t, asleep).hook("prepare", kerberized("")), "failed: security.kerberos.realm cannot change")

	upgrade.set = "hibernated=true"
	upgrade.existing, upgrade.set = []runtime.Object{upgrade.mustRender(t)["ConfigMap/demo-config"]}, ""
	upgrade.mustRender(t)
}
