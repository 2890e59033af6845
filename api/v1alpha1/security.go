package v1alpha1

// Security configures authentication. It only ever names the Secrets that hold credentials.
// +kubebuilder:validation:XValidation:rule="has(self.kerberos) || !self.?web.?spnego.orValue(false)",message="security.web.spnego needs security.kerberos"
type Security struct {
	// Makes every client and server authenticate with Kerberos. It can be added or removed, and its realm changed, only
	// while the cluster is hibernated.
	Kerberos *Kerberos `json:"kerberos,omitempty"`

	// Protects the web UIs and the metrics, which share a port.
	// +optional
	Web WebSecurity `json:"web,omitzero"`
}

// Kerberos gives the servers their identity, and says who may use them.
// +kubebuilder:validation:XValidation:rule="size(self.?users.orValue([])) > 0 || oldSelf.hasValue() && size(oldSelf.value().?users.orValue([])) == 0",optionalOldSelf=true,message="security.kerberos.users must say who may use tables: list their names, or * for everyone who can authenticate"
type Kerberos struct {
	// The realm of the servers' principals, such as EXAMPLE.COM.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][A-Za-z0-9._-]*$`
	Realm string `json:"realm"`

	// A Secret whose key keytab holds, for every server, the principal kudu/ followed by the server's host name.
	KeytabSecretName ObjectName `json:"keytabSecretName"`

	// A ConfigMap whose key krb5.conf sets default_realm and says where the KDCs are.
	ConfigMapName ObjectName `json:"configMapName"`

	// The short names of those who may read, write, create and drop tables. It must be given. "*" is everyone who can
	// authenticate, as is a list that was stored empty.
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:items:MaxLength=255
	// +kubebuilder:validation:items:Pattern=`^([A-Za-z0-9_][A-Za-z0-9._$-]*|[*])$`
	// +listType=atomic
	Users []string `json:"users,omitempty"`

	// The short names of those who may also administer the servers. The servers' own name, kudu, is always one.
	// +kubebuilder:validation:MaxItems=256
	// +listType=atomic
	Superusers []UserName `json:"superusers,omitempty"`
}

// WebSecurity configures the servers' web port.
type WebSecurity struct {
	// A Secret with tls.crt and tls.key. With it, the web port speaks only HTTPS.
	TLSSecretName ObjectName `json:"tlsSecretName,omitempty"`

	// Requires a Kerberos login for every page, also for the metrics, which Prometheus then cannot scrape. The keytab
	// needs the principal HTTP/ followed by each host name that browsers use.
	SPNEGO bool `json:"spnego,omitempty"`
}

// ObjectName is the name of a Secret or ConfigMap in the cluster's namespace.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
type ObjectName string

// UserName is a principal's short name, with no host and no realm.
// +kubebuilder:validation:MaxLength=255
// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][A-Za-z0-9._$-]*$`
type UserName string

// The keys in the user's Secret and ConfigMap.
const (
	KeytabKey         = "keytab"
	KerberosConfigKey = "krb5.conf"
)
