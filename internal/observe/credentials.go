package observe

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/kerberos"
	"kuduoperator.io/kudu-operator/internal/kudu"
)

type credentialsMemory struct {
	generation int64
	readAt     time.Time
	cluster.Credentials
}

func (k *Kubernetes) addCredentials(ctx context.Context, s *cluster.Snapshot) error {
	if k.credentials.generation != s.Generation || s.Now.Sub(k.credentials.readAt) > referenceLifetime {
		credentials, err := ReadCredentials(ctx, k.Live, s.Namespace, s.Spec.Security)
		if err != nil {
			return err
		}
		k.credentials = credentialsMemory{s.Generation, s.Now, credentials}
	}
	s.Credentials = k.credentials.Credentials
	return nil
}

// ReadCredentials reads the objects that security names, and only in the cluster's own namespace.
func ReadCredentials(ctx context.Context, reader client.Reader, namespace string, security v1alpha1.Security) (cluster.Credentials, error) {
	r := credentialsReader{reader: reader, namespace: namespace}
	var config string
	var chain []byte
	if settings := security.Kerberos; settings != nil {
		var secret corev1.Secret
		var configMap corev1.ConfigMap
		var err error
		r.get(ctx, "Secret", settings.KeytabSecretName, &secret)
		if r.Keytab, err = kerberos.ParseKeytab(secret.Data[v1alpha1.KeytabKey], settings.Realm); err != nil {
			r.complain("Secret %q has no keytab file under the key %s", settings.KeytabSecretName, v1alpha1.KeytabKey)
		}
		r.get(ctx, "ConfigMap", settings.ConfigMapName, &configMap)
		if config = configMap.Data[v1alpha1.KerberosConfigKey]; config == "" {
			r.complain("ConfigMap %q has nothing under the key %s", settings.ConfigMapName, v1alpha1.KerberosConfigKey)
		}
	}
	if name := security.Web.TLSSecretName; name != "" {
		var secret corev1.Secret
		r.get(ctx, "Secret", name, &secret)
		// The library's errors can quote the files.
		if pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey]); err != nil {
			r.complain("Secret %q has no certificate in tls.crt with a matching, unencrypted key in tls.key", name)
		} else {
			r.WebCertificate, chain = pair.Certificate[0], fmt.Append(nil, pair.Certificate)
		}
	}
	if security == (v1alpha1.Security{}) {
		return r.Credentials, nil
	}
	text, err := json.Marshal([]any{security, config, chain})
	sum := sha256.Sum256(text)
	r.Digest = hex.EncodeToString(sum[:8])
	return r.Credentials, errors.Join(r.err, err)
}

// credentialsReader keeps the first problem, and any failure of the API server.
type credentialsReader struct {
	cluster.Credentials
	reader    client.Reader
	namespace string
	err       error
}

func (r *credentialsReader) get(ctx context.Context, kind string, name v1alpha1.ObjectName, into client.Object) {
	err := r.reader.Get(ctx, client.ObjectKey{Namespace: r.namespace, Name: string(name)}, into)
	if apierrors.IsNotFound(err) {
		r.complain("%s %q does not exist", kind, name)
	}
	r.err = errors.Join(r.err, client.IgnoreNotFound(err))
}

func (r *credentialsReader) complain(format string, args ...any) {
	if r.Problem == "" {
		r.Problem = fmt.Sprintf(format, args...)
	}
}

func clientCredentials(s *cluster.Snapshot) kudu.Credentials {
	web := s.Spec.Security.Web
	return kudu.Credentials{Keytab: s.Credentials.Keytab, HTTPS: web.TLSSecretName != "", WebCertificate: s.Credentials.WebCertificate, SPNEGO: web.SPNEGO}
}
