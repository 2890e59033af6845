package release

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// Finalizer is the library's, and holds a KuduCluster until its release is uninstalled.
const Finalizer = "uninstall-helm-release"

// libraryClient lets the library read the object that the pass was decided on,
// and write nothing of it but the finalizer.
type libraryClient struct {
	client.Client
}

func (libraryClient) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	object := runOf(ctx).Object
	// Otherwise the library would poll until other people's finalizers are gone too.
	if object.GetDeletionTimestamp() != nil && !controllerutil.ContainsFinalizer(object, Finalizer) {
		return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	object.DeepCopyInto(into.(*unstructured.Unstructured))
	return nil
}

func (c libraryClient) Update(ctx context.Context, edited client.Object, _ ...client.UpdateOption) error {
	object := runOf(ctx).Object
	if cleanUp := runOf(ctx).cleanUp; cleanUp != nil && !controllerutil.ContainsFinalizer(edited, Finalizer) {
		if err := cleanUp(); err != nil {
			return err
		}
	}
	patched := object.DeepCopy()
	patched.SetFinalizers(edited.GetFinalizers())
	if err := c.Patch(ctx, patched, client.MergeFromWithOptions(object, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	object.SetFinalizers(edited.GetFinalizers())
	object.SetResourceVersion(patched.GetResourceVersion())
	return nil
}

// Status discards the library's status, which holds the whole manifest and would erase ours.
func (libraryClient) Status() client.SubResourceWriter {
	return discardedStatus{}
}

type discardedStatus struct {
	client.SubResourceWriter
}

func (discardedStatus) Update(context.Context, client.Object, ...client.SubResourceUpdateOption) error {
	return nil
}
