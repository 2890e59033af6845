package postrender

import (
	"errors"
	"fmt"
	"io"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Job is Run for one Job outside the release: it gets the patches for Jobs, then the caller's edit, the mirrors and the guard.
func Job(in Input, text io.Reader, edit func(*batchv1.Job) error) (*batchv1.Job, error) {
	objects, err := Parse(text)
	if err != nil {
		return nil, err
	} else if len(objects) != 1 {
		return nil, errors.New("the chart must render exactly one Job")
	}
	m, job, convert := &manifest{Input: in, objects: objects}, &batchv1.Job{}, runtime.DefaultUnstructuredConverter
	for i, patch := range in.Patches {
		if patch.Target.Kind != "Job" {
			continue
		}
		if err := m.applyPatch(patch); err != nil {
			return nil, fmt.Errorf("spec.patches[%d] %w", i, err)
		}
	}
	if err := convert.FromUnstructured(objects[0].Object, job); err != nil {
		return nil, err
	}
	if err := edit(job); err != nil {
		return nil, err
	}
	if objects[0].Object, err = convert.ToUnstructured(job); err != nil {
		return nil, err
	}
	if err := errors.Join(mirrorImages(m), refusePrivileges(m)); err != nil {
		return nil, err
	}
	return job, convert.FromUnstructured(objects[0].Object, job)
}
