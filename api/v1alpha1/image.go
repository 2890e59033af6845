package v1alpha1

import corev1 "k8s.io/api/core/v1"

// Image names a container image that is laid out like apache/kudu.
type Image struct {
	// The image's name, without a tag or digest.
	// +kubebuilder:default="apache/kudu"
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^([A-Za-z0-9.-]+(:[0-9]+)?/)?[a-z0-9][a-z0-9._/-]*$`
	Repository string `json:"repository,omitempty"`

	// The image's tag. Quote one that looks like a number.
	// +kubebuilder:default="1.18.1-ubuntu"
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$`
	Tag string `json:"tag,omitempty"`

	// Pins the image to a digest, written as sha256: and 64 hexadecimal digits.
	// +kubebuilder:validation:Pattern=`^(sha256:[a-f0-9]{64})?$`
	Digest string `json:"digest,omitempty"`

	// When the kubelet pulls the image.
	// +kubebuilder:default=IfNotPresent
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	PullPolicy corev1.PullPolicy `json:"pullPolicy,omitempty"`

	// Secrets with credentials for the registry.
	// +kubebuilder:validation:MaxItems=64
	PullSecrets []corev1.LocalObjectReference `json:"pullSecrets,omitempty"`

	// Lets the operator skip a minor version of Kudu, or go back to an earlier one. The chart alone checks no versions.
	// +kubebuilder:default=false
	AllowUnsupportedVersionChange bool `json:"allowUnsupportedVersionChange,omitempty"`
}

// Reference is the image as the chart writes it into a pod.
func (i Image) Reference() string {
	reference := i.Repository + ":" + i.Tag
	if i.Digest != "" {
		reference += "@" + i.Digest
	}
	return reference
}
