package backup

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

const (
	// ContainerName is that of the driver in its pod.
	ContainerName = "spark"
	claimFolder   = "/backups"
	defaultImage  = "apache/spark:3.5.7"
	// sparkUser is the user and group of that image.
	sparkUser = int64(185)

	mavenCentral = "https://repo.maven.apache.org/maven2/"
	backupJar    = mavenCentral + "org/apache/kudu/kudu-backup3_2.12/1.18.1/kudu-backup3_2.12-1.18.1.jar"
	// These two match the Hadoop in Spark 3.5.
	hadoopS3Jar = mavenCentral + "org/apache/hadoop/hadoop-aws/3.3.4/hadoop-aws-3.3.4.jar"
	amazonJar   = mavenCentral + "com/amazonaws/aws-java-sdk-bundle/1.12.262/aws-java-sdk-bundle-1.12.262.jar"
)

// nativeSidecars has a mesh's proxy end with the pod, as in the chart's Jobs.
var nativeSidecars = map[string]string{"sidecar.istio.io/nativeSidecar": "true", "config.alpha.linkerd.io/proxy-enable-native-sidecar": "true"}

// pod is what the driver and the executors have in common.
func (t *Task) pod(jobs v1alpha1.Jobs) (*corev1.PodTemplateSpec, error) {
	resources, err := t.resources()
	pod := &corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: jobs.PodLabels, Annotations: labels.Merge(labels.Merge(nativeSidecars, jobs.PodAnnotations), t.spark.PodAnnotations)},
		Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever, EnableServiceLinks: new(false),
			ServiceAccountName: t.spark.ServiceAccountName, AutomountServiceAccountToken: new(false),
			ImagePullSecrets: t.spark.ImagePullSecrets, NodeSelector: t.spark.NodeSelector, Tolerations: t.spark.Tolerations,
			SecurityContext: cmp.Or(t.spark.PodSecurityContext, &corev1.PodSecurityContext{
				RunAsNonRoot: new(true), RunAsUser: new(sparkUser), RunAsGroup: new(sparkUser), FSGroup: new(sparkUser),
				FSGroupChangePolicy: new(corev1.FSGroupChangeOnRootMismatch),
				SeccompProfile:      &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
			}),
			Containers: []corev1.Container{{
				Name: ContainerName, Image: cmp.Or(t.spark.Image, defaultImage), WorkingDir: "/tmp", Resources: resources,
				SecurityContext: &corev1.SecurityContext{
					AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
					Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
				},
			}},
		},
	}
	mount(&pod.Spec, corev1.VolumeMount{Name: "tmp", MountPath: "/tmp"}, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	if s3 := t.storage.S3; s3 == nil {
		mount(&pod.Spec, corev1.VolumeMount{Name: "backups", MountPath: claimFolder, ReadOnly: t.request.Action == actionRestore},
			corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: t.storage.Claim}})
	} else if s3.CredentialsSecret != "" {
		for _, key := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"} {
			pod.Spec.Containers[0].Env = append(pod.Spec.Containers[0].Env, corev1.EnvVar{Name: key, ValueFrom: &corev1.EnvVarSource{
				SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: s3.CredentialsSecret}, Key: key},
			}})
		}
	}
	return pod, err
}

func mount(pod *corev1.PodSpec, at corev1.VolumeMount, source corev1.VolumeSource) {
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: at.Name, VolumeSource: source})
	pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, at)
}

// resources always has a memory limit, by which Java's heap is sized.
func (t *Task) resources() (corev1.ResourceRequirements, error) {
	given := ptr.Deref(t.spark.Resources, corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("500m")}})
	resources := corev1.ResourceRequirements{Requests: given.Requests, Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("2Gi")}}
	if request := given.Requests.Memory(); request.Cmp(*resources.Limits.Memory()) > 0 {
		resources.Limits[corev1.ResourceMemory] = *request
	}
	maps.Copy(resources.Limits, given.Limits)
	if limit := resources.Limits.Memory(); limit.Value() < 1<<30 {
		return resources, fmt.Errorf("spark.resources.limits.memory is %s, and Spark needs at least 1Gi", limit)
	}
	return resources, nil
}

func (t *Task) root() string {
	if s3 := t.storage.S3; s3 != nil {
		return "s3a://" + s3.Bucket + "/" + t.storage.Path
	}
	return "file://" + path.Join(claimFolder, t.storage.Path)
}

// conf returns Spark's properties.
func (t *Task) conf(container corev1.Container) map[string]string {
	memory := container.Resources.Limits.Memory().Value() >> 20
	heap, tasks := memory*6/10, cmp.Or(t.spark.Tasks, 2)
	jars := []string{backupJar}
	conf := map[string]string{
		"spark.app.name": t.Owner.GetName(), "spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "WARN",
		"spark.driver.memory": fmt.Sprintf("%dm", heap), "spark.jars.ivy": "/tmp/ivy",
		// Otherwise a task that ends just as another starts is counted only with the next heartbeat.
		"spark.ui.liveUpdate.period": "0ms",
		// A task is tried three times, and nothing listens beyond the pod.
		"spark.master": fmt.Sprintf("local[%d,3]", tasks), "spark.driver.host": "127.0.0.1",
	}
	if s3 := t.storage.S3; s3 != nil {
		jars = append(jars, hadoopS3Jar, amazonJar)
		// Hadoop's own list ends with the node's role, which is not for every author of a spec.
		provider := "WebIdentityTokenCredentialsProvider"
		if s3.CredentialsSecret != "" {
			provider = "EnvironmentVariableCredentialsProvider"
		}
		const s3a = "spark.hadoop.fs.s3a."
		conf[s3a+"aws.credentials.provider"], conf[s3a+"buffer.dir"] = "com.amazonaws.auth."+provider, "/tmp/s3a"
		// The defaults keep on at a wrong endpoint for hours.
		conf[s3a+"attempts.maximum"], conf[s3a+"retry.limit"] = "5", "3"
		if s3.Endpoint != "" {
			conf[s3a+"endpoint"], conf[s3a+"path.style.access"], conf[s3a+"endpoint.region"] = s3.Endpoint, "true", cmp.Or(s3.Region, "us-east-1")
		} else if s3.Region != "" {
			conf[s3a+"endpoint"], conf[s3a+"endpoint.region"] = "s3."+s3.Region+".amazonaws.com", s3.Region
		}
	}
	if len(t.spark.Jars) > 0 {
		jars = t.spark.Jars
	}
	conf["spark.jars"] = strings.Join(jars, ",")
	if t.spark.Executors > 0 {
		delete(conf, "spark.driver.host")
		maps.Copy(conf, map[string]string{
			"spark.master": "k8s://https://kubernetes.default.svc", "spark.authenticate": "true", "spark.network.crypto.enabled": "true",
			"spark.executor.instances": fmt.Sprint(t.spark.Executors), "spark.executor.cores": fmt.Sprint(tasks),
			"spark.executor.memory": fmt.Sprintf("%dm", heap), "spark.executor.memoryOverhead": fmt.Sprintf("%dm", memory-heap),
			"spark.kubernetes.namespace": t.Owner.GetNamespace(), "spark.kubernetes.container.image": container.Image,
			"spark.kubernetes.executor.podTemplateFile": driverFolder + "/executor.json",
			"spark.kubernetes.executor.request.cores":   container.Resources.Requests.Cpu().String(),
		})
	}
	maps.Copy(conf, t.spark.Conf)
	return conf
}
