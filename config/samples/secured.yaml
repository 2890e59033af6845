# Kerberos for every client, and HTTPS with a Kerberos login for the web UIs. docs/security.md makes the objects named here.
apiVersion: kuduoperator.io/v1alpha1
kind: KuduCluster
metadata: {name: demo}
spec:
  security:
    kerberos:
      realm: EXAMPLE.COM
      keytabSecretName: kudu-keytab
      configMapName: krb5
      users: [impala, spark]
      superusers: [admin]
    web:
      tlsSecretName: kudu-web-tls
      spnego: true
  deletionPolicy: Forbid
