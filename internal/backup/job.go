package backup

import (
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

const (
	// LabelAction marks the Jobs and their pods. They have no instance label, which would make them part of a release.
	LabelAction      = "kuduoperator.io/spark"
	annotationRecord = "kuduoperator.io/record"
	// The driver's files travel as annotations of its pod, so that a Job is complete in itself.
	filePrefix   = "files.kuduoperator.io/"
	driverFolder = "/etc/kudu-driver"
	// exitRefused is REFUSED in driver/main.py.
	exitRefused = 3
)

//go:embed driver/*.py
var driver embed.FS

// Job returns a run's Job. From the cluster it takes the settings for Jobs, and the masters' Kerberos credentials.
func (t *Task) Job(run *v1alpha1.SparkRun, jobs v1alpha1.Jobs, master corev1.PodSpec) (*batchv1.Job, error) {
	pod, err := t.pod(jobs)
	if err != nil {
		return nil, err
	}
	files, err := t.files(pod)
	if err != nil {
		return nil, err
	}
	own := map[string]string{cluster.LabelName: cluster.AppName, LabelAction: t.request.Action}
	pod.Labels = labels.Merge(pod.Labels, own)
	pod.Spec.AutomountServiceAccountToken = new(t.spark.Executors > 0)
	container := &pod.Spec.Containers[0]
	container.Command = []string{"python3", driverFolder + "/main.py"}
	container.Env = append(container.Env, fieldEnv("POD_IP", "status.podIP"), fieldEnv("POD_NAME", "metadata.name"), corev1.EnvVar{
		Name: "KUDU_MASTERS",
		ValueFrom: &corev1.EnvVarSource{ConfigMapKeyRef: &corev1.ConfigMapKeySelector{
			LocalObjectReference: corev1.LocalObjectReference{Name: t.Cluster + "-connection"}, Key: "masterAddresses",
		}},
	})
	addFiles(pod, files)
	addKerberos(&pod.Spec, master)

	record, err := json.Marshal(run)
	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: t.Owner.GetNamespace(), Name: run.Job, Labels: own, Annotations: map[string]string{annotationRecord: string(record)},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(t.Owner, v1alpha1.GroupVersion.WithKind(t.Kind))},
		},
		Spec: batchv1.JobSpec{
			Template: *pod, BackoffLimit: new(int32(2)),
			// With a policy, the next attempt also waits until the last one's pod has ended.
			PodFailurePolicy: &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{
				{Action: batchv1.PodFailurePolicyActionIgnore, OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}}},
				{Action: batchv1.PodFailurePolicyActionFailJob, OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{Operator: batchv1.PodFailurePolicyOnExitCodesOpIn, Values: []int32{exitRefused}}},
			}},
		},
	}
	if timeout := t.spark.Timeout; timeout != nil && timeout.Duration > 0 {
		job.Spec.ActiveDeadlineSeconds = new(int64(timeout.Seconds()))
	}
	return job, err
}

// files returns the driver, its request, and the pod that Spark makes executors from.
func (t *Task) files(executor *corev1.PodTemplateSpec) (map[string]string, error) {
	request := t.request
	request.Root, request.Conf = t.root(), t.conf(executor.Spec.Containers[0])
	requestText, requestErr := json.Marshal(request)
	podText, podErr := json.Marshal(corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: executor.ObjectMeta, Spec: executor.Spec})
	files := map[string]string{"request.json": string(requestText), "executor.json": string(podText)}
	err := fs.WalkDir(driver, "driver", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := driver.ReadFile(name)
		files[path.Base(name)] = string(text)
		return err
	})
	return files, errors.Join(requestErr, podErr, err)
}

func addFiles(pod *corev1.PodTemplateSpec, files map[string]string) {
	source := &corev1.DownwardAPIVolumeSource{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, filePrefix+name, files[name])
		source.Items = append(source.Items, corev1.DownwardAPIVolumeFile{
			Path: name, FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations['" + filePrefix + name + "']"},
		})
	}
	mount(&pod.Spec, corev1.VolumeMount{Name: "driver", MountPath: driverFolder}, corev1.VolumeSource{DownwardAPI: source})
}

// Executors need no keytab: the driver hands them a token of Kudu's.
func addKerberos(pod *corev1.PodSpec, master corev1.PodSpec) {
	for _, kudu := range master.Containers {
		if kudu.Name != cluster.ContainerName {
			continue
		}
		for _, volume := range master.Volumes {
			if at := slices.IndexFunc(kudu.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == volume.Name }); at >= 0 && volume.Name == "kudu-kerberos" {
				mount(pod, kudu.VolumeMounts[at], volume.VolumeSource)
			}
		}
		for _, variable := range kudu.Env {
			if strings.HasPrefix(variable.Name, "KRB5_") || variable.Name == "KUDU_PRINCIPAL" {
				pod.Containers[0].Env = append(pod.Containers[0].Env, variable)
			}
		}
	}
}

func fieldEnv(name, field string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: field}}}
}
