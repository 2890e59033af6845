package release

import (
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/internal/postrender"
)

// preflight has the API server judge each changed object before an upgrade.
// Helm's dry run sends none, so a mistake in one object would leave the others changed.
func (g *actionGetter) preflight(ctx context.Context) func(current, next string) error {
	return func(current, next string) error {
		const separator = "\n---\n"
		documents := func(manifest string) []string { return strings.Split("\n"+strings.TrimSpace(manifest), separator) }
		changed := sets.New(documents(next)...).Delete(documents(current)...)
		objects, err := postrender.Parse(strings.NewReader(strings.Join(sets.List(changed), separator)))
		if err != nil {
			return err
		}
		for _, object := range objects {
			object.SetNamespace(runOf(ctx).Object.GetNamespace())
			// Any other failure, such as a conflict with a status update, says nothing about the object.
			if err := g.dryRun(ctx, object); apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) {
				return err
			}
		}
		return nil
	}
}

func (g *actionGetter) dryRun(ctx context.Context, object *unstructured.Unstructured) error {
	live := &metav1.PartialObjectMetadata{}
	live.SetGroupVersionKind(object.GroupVersionKind())
	if err := g.reader.Get(ctx, client.ObjectKeyFromObject(object), live); apierrors.IsNotFound(err) {
		return g.client.Create(ctx, object, client.DryRunAll)
	} else if err != nil {
		return err
	}
	// The API server has filled in fields of a Job that an update may not leave out.
	if object.GetKind() == "Job" {
		return nil
	}
	// A StatefulSet's status changes often, and it is one of the kinds that need no version.
	if object.GetKind() != "StatefulSet" {
		object.SetResourceVersion(live.ResourceVersion)
	}
	return g.client.Update(ctx, object, client.DryRunAll)
}
