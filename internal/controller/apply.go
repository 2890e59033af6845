package controller

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/plan"
	"kuduoperator.io/kudu-operator/internal/release"
)

// apply makes the release, and returns why it cannot.
func (r *reconciler) apply(ctx context.Context, object *unstructured.Unstructured, spec map[string]any, s *cluster.Snapshot, held cluster.Held, t *tracked) (*plan.Stall, error) {
	request := release.Request{Object: object, Values: release.Values(spec, held, r.Namespace)}
	var err error
	if request.PostRender, err = release.PostRenderInput(s, held); err != nil {
		return nil, err
	}
	request.PostRender.RelatedImages = r.RelatedImages
	if request.Live, err = t.kubernetes.Released(ctx, object); err != nil {
		return nil, err
	}
	if !t.applied {
		t.applied, t.release = true, r.resume(s)
	}
	err = r.releaser.Apply(ctx, request, &t.release)
	t.kubernetes.Wrote(object)
	switch {
	case err == nil:
		s.Rendered, s.Unserved = t.release.Rendered, t.release.Unserved
	case errors.Is(err, release.ErrForeign) && s.Spec.Adopt:
		return r.adopt(ctx, request, spec, s, t)
	case errors.Is(err, release.ErrForeign):
		return &plan.Stall{Reason: "ForeignRelease", Message: fmt.Sprintf("Helm release %q exists, and the operator did not make it. "+
			"Give the KuduCluster another name or, if that release is this cluster, set spec.adopt.", s.Name)}, nil
	// The first failure may be the API server's, and not the spec's.
	case t.release.Failures > 1:
		return &plan.Stall{Reason: "ReleaseFailed", Message: fmt.Sprintf("The Helm release cannot be applied: %v", err)}, nil
	}
	return nil, nil
}

// resume spares an operator that has just started a full pass for a release that is as the last one left it.
func (r *reconciler) resume(s *cluster.Snapshot) release.Memory {
	if s.Status.Release == nil {
		return release.Memory{}
	}
	rendered := cluster.Rendered{}
	for _, id := range s.Groups(cluster.Roles...) {
		if set := s.Group(id).Set; set != nil {
			rendered[id] = set.Start
		}
	}
	return r.releaser.Resume(*s.Status.Release, rendered)
}

// adopt makes a release of the chart alone the operator's. The next pass upgrades it.
func (r *reconciler) adopt(ctx context.Context, request release.Request, spec map[string]any, s *cluster.Snapshot, t *tracked) (*plan.Stall, error) {
	err := r.releaser.Adopt(ctx, request, spec, &t.release, func(running cluster.Rendered) error {
		return t.hook.Run(ctx, plan.StampPods(s, running))
	})
	if refusal, refused := errors.AsType[release.Refusal](err); refused {
		return &plan.Stall{Reason: "CannotAdopt", Message: fmt.Sprintf("Helm release %q is left as it is, because %s", s.Name, refusal)}, nil
	} else if err != nil {
		return nil, err
	}
	t.release = release.Memory{}
	t.watcher.Poke()
	r.recorder.Eventf(request.Object, nil, "Normal", "Adopted", "Adopt", "Took over Helm release %q", s.Name)
	return nil, nil
}
