package release

import (
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/postrender"
)

// AnnotationOperation names the KuduOperation that a pod runs for.
const AnnotationOperation = "kuduoperator.io/operation"

// OperationJob returns the suspended Job of a Check or a Job. The chart renders it, but it is no part of the release.
func OperationJob(source *chart.Chart, spec map[string]any, kuduCluster *v1alpha1.KuduCluster, operation *v1alpha1.KuduOperation, relatedImages map[string]string) (*batchv1.Job, error) {
	alone, main := *source, "check"
	if operation.Spec.Job != nil {
		main = "true"
	}
	alone.Templates = append(slices.DeleteFunc(slices.Clone(source.Templates), func(f *chart.File) bool { return !strings.HasSuffix(f.Name, ".tpl") }),
		&chart.File{Name: "templates/operation.yaml", Data: fmt.Appendf(nil, `{{ include "kudu.operationJob" (dict "root" . "main" %q) }}`, main)})
	values := runtime.DeepCopyJSON(spec)
	values["operator"] = map[string]any{"managed": true}
	manifest, err := Render(&alone, kuduCluster, values)
	if err != nil {
		return nil, err
	}
	input := postrender.Input{Name: kuduCluster.Name, Namespace: kuduCluster.Namespace, Patches: kuduCluster.Spec.Patches, RelatedImages: relatedImages}
	return postrender.Job(input, strings.NewReader(manifest), func(job *batchv1.Job) error {
		job.Name = fmt.Sprintf("%s-%s-%.8s", kuduCluster.Name, strings.ToLower(string(operation.Spec.Type)), operation.UID)
		job.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(operation, v1alpha1.GroupVersion.WithKind("KuduOperation"))}
		metav1.SetMetaDataAnnotation(&job.Spec.Template.ObjectMeta, AnnotationOperation, operation.Name)
		// Whatever a patch says, it runs once, and only when it is told to.
		job.Spec.Suspend, job.Spec.BackoffLimit, job.Spec.PodFailurePolicy = new(true), new(int32(0)), nil
		pod := &job.Spec.Template.Spec
		pod.RestartPolicy = corev1.RestartPolicyNever
		container := &pod.Containers[slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == cluster.ContainerName })]
		if operation.Spec.Job != nil {
			return runOwnContainer(job, container, operation.Spec.Job)
		}
		configureCheck(container, ptr.Deref(operation.Spec.Check, v1alpha1.CheckRequest{}))
		return nil
	})
}

func configureCheck(container *corev1.Container, check v1alpha1.CheckRequest) {
	container.Env = append(container.Env,
		corev1.EnvVar{Name: "CHECKSUMS", Value: fmt.Sprint(ptr.Deref(check.Checksums, true))},
		// Kubernetes would expand a $(NAME) in a table's name.
		corev1.EnvVar{Name: "TABLES", Value: strings.ReplaceAll(strings.Join(check.Tables, ","), "$", "$$")})
}

// runOwnContainer keeps the chart's addresses, credentials and confinement, and takes the rest from the request.
func runOwnContainer(job *batchv1.Job, container *corev1.Container, own *v1alpha1.JobRequest) error {
	for _, variable := range own.Env {
		if slices.ContainsFunc(container.Env, func(e corev1.EnvVar) bool { return e.Name == variable.Name }) {
			return fmt.Errorf("job.env sets %s, which is set already. Use another name", variable.Name)
		}
	}
	// The chart's script picks the principal to log in as, and leaves that in /tmp.
	if slices.ContainsFunc(container.Env, func(e corev1.EnvVar) bool { return e.Name == "KUDU_PRINCIPAL" }) {
		login := container.DeepCopy()
		login.Name = "kudu-login"
		job.Spec.Template.Spec.InitContainers = append(job.Spec.Template.Spec.InitContainers, *login)
	}
	if own.Image != "" {
		container.Image, container.ImagePullPolicy = own.Image, ""
	}
	container.Command, container.Args = own.Command, own.Args
	// Its log may hold secrets, and the end of it would be copied into the status, an event and bug reports.
	container.TerminationMessagePolicy = corev1.TerminationMessageReadFile
	container.Resources = ptr.Deref(own.Resources, container.Resources)
	container.Env = append(container.Env, own.Env...)
	container.VolumeMounts = append(container.VolumeMounts, own.VolumeMounts...)
	job.Spec.Template.Spec.Volumes = append(job.Spec.Template.Spec.Volumes, own.Volumes...)
	if own.ActiveDeadlineSeconds != nil {
		job.Spec.ActiveDeadlineSeconds = own.ActiveDeadlineSeconds
	}
	return nil
}
