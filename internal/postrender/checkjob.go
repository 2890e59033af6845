package postrender

import (
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// CheckJob holds a Job that no chart has rendered to the same limits as a release's pods.
func CheckJob(job *batchv1.Job) error {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(job)
	if err != nil {
		return err
	}
	return checkPods(&unstructured.Unstructured{Object: fields})
}
