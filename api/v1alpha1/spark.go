package v1alpha1

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AnnotationRunAgain asks a KuduBackup, or a KuduRestore that has failed, for one more run each time that its value changes.
const AnnotationRunAgain = "kuduoperator.io/run-again"

// TableName is the name of a Kudu table.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=256
type TableName string

// TableNames are the names of Kudu tables.
// +kubebuilder:validation:MaxItems=500
// +listType=set
type TableNames []TableName

// BackupStorage is a location of backups.
// +kubebuilder:validation:XValidation:rule="has(self.claim) != has(self.s3)",message="set either claim or s3"
type BackupStorage struct {
	// The name of a PersistentVolumeClaim in this namespace. With executors it must be ReadWriteMany.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	Claim string `json:"claim,omitempty"`

	// A bucket of S3, or of a store with its API.
	S3 *S3 `json:"s3,omitempty"`

	// The folder in the claim or bucket, such as kudu/production. The default is the top.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-_.A-Za-z0-9]*(/[A-Za-z0-9][-_.A-Za-z0-9]*)*$`
	Path string `json:"path,omitempty"`
}

// S3 is a bucket.
type S3 struct {
	// The bucket, which must exist.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9][-.a-z0-9]+[a-z0-9]$`
	Bucket string `json:"bucket"`

	// The URL of a store other than Amazon's. Its buckets are addressed by path.
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^https?://[-.A-Za-z0-9]+(:[0-9]{1,5})?/?$`
	Endpoint string `json:"endpoint,omitempty"`

	// The bucket's region.
	// +kubebuilder:validation:Pattern=`^[-_A-Za-z0-9]{1,63}$`
	Region string `json:"region,omitempty"`

	// A Secret with the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Without it, the web identity of
	// spark.serviceAccountName is used.
	// +kubebuilder:validation:MaxLength=253
	CredentialsSecret string `json:"credentialsSecret,omitempty"`
}

// Spark says how Apache's job is run.
// +kubebuilder:validation:XValidation:rule="self.?executors.orValue(0) == 0 || has(self.serviceAccountName)",message="executors need serviceAccountName, an account that may create pods"
type Spark struct {
	// An image that is laid out like apache/spark, with Spark 3.5 and Python. The default is apache/spark:3.5.7.
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-A-Za-z0-9._/:@]{0,400}$`
	Image string `json:"image,omitempty"`

	// Secrets with credentials for the registry.
	// +kubebuilder:validation:MaxItems=64
	ImagePullSecrets []corev1.LocalObjectReference `json:"imagePullSecrets,omitempty"`

	// Apache's kudu-backup jar, and for S3 those of hadoop-aws and its SDK: URLs, or local:///PATH for a file in the
	// image. By default each run downloads them from Maven Central.
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:Pattern=`^(https?://|local:///)[^,\s]{1,500}$`
	// +listType=atomic
	Jars []string `json:"jars,omitempty"`

	// The number of executor pods. With 0, all of Spark runs in the Job's pod.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=500
	Executors int32 `json:"executors,omitempty"`

	// How many tablets a pod works on at once. The default is 2.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=256
	Tasks int32 `json:"tasks,omitempty"`

	// The resources of each pod. Its memory is 2Gi unless set, and at least 1Gi. Java's heap gets 60% of it.
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`

	// An existing ServiceAccount. Its token is mounted only with executors, and only in the Job's pod.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	// Spark properties, which win over the operator's. They are no place for secrets.
	// +kubebuilder:validation:MaxProperties=100
	// +kubebuilder:validation:XValidation:rule="self.all(key, key.matches('^spark[.][-_./A-Za-z0-9]+$'))",message="the name of a property starts with spark. and has only letters, digits and -_./"
	Conf map[string]string `json:"conf,omitempty"`

	// Fails a run that takes longer. By default there is no limit.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}[hms]){1,3}$`
	Timeout *metav1.Duration `json:"timeout,omitempty"`

	// Labels that a pod's node must have.
	// +kubebuilder:validation:MaxProperties=64
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// The taints that the pods tolerate.
	// +kubebuilder:validation:MaxItems=64
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// Annotations for the pods.
	// +kubebuilder:validation:MaxProperties=64
	PodAnnotations map[string]string `json:"podAnnotations,omitempty"`

	// Replaces the default, which meets the restricted Pod Security level as user and group 185.
	PodSecurityContext *corev1.PodSecurityContext `json:"podSecurityContext,omitempty"`
}

// SparkStatus holds the latest runs of a KuduBackup or KuduRestore.
type SparkStatus struct {
	// The generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Pending while a run is due, and otherwise how the latest run stands: Running, Succeeded or Failed.
	// +optional
	Phase OperationPhase `json:"phase,omitempty"`
	// What it waits for, is doing or did.
	// +optional
	Message string `json:"message,omitempty"`
	// Ready: the latest run succeeded, and no other is due. Reconciling: a run waits or is under way. Stalled: the
	// latest run failed, or the spec cannot be run.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// The latest ten runs, newest first.
	// +listType=atomic
	// +optional
	Runs []SparkRun `json:"runs,omitempty"`
}

// SparkRun is one Job.
type SparkRun struct {
	// Counts the runs.
	Number int32 `json:"number"`
	// The Job's name. The latest three Jobs are kept, with their logs.
	Job string `json:"job"`
	// The claim or bucket, and the path.
	Location string `json:"location"`
	// The generation of the spec that it was started for.
	Generation int64 `json:"generation"`
	// The value that the annotation kuduoperator.io/run-again had at its start.
	// +optional
	Request string `json:"request,omitempty"`
	// Running, Succeeded or Failed.
	State OperationPhase `json:"state"`
	// What it did, what it waits for, or why it failed.
	// +optional
	Message string `json:"message,omitempty"`
	// When the Job was created.
	StartTime metav1.Time `json:"startTime"`
	// When it ended.
	// +optional
	EndTime *metav1.Time `json:"endTime,omitempty"`
	// The moment whose rows were backed up or restored.
	// +optional
	PointInTime *metav1.Time `json:"pointInTime,omitempty"`
}

// CoveredUntil is the time up to which a good backup is known to hold every write.
func (r *SparkRun) CoveredUntil() *metav1.Time { return cmp.Or(r.PointInTime, &r.StartTime) }
