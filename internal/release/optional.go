package release

import (
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"

	"kuduoperator.io/kudu-operator/internal/postrender"
)

// optionalGroups hold the chart's kinds that are other projects' CRDs.
var optionalGroups = []string{"gateway.networking.k8s.io", "monitoring.coreos.com"}

// CRDs are not watched, so a release that lacks one is tried again this often.
const unservedRetry = 30 * time.Second

// dropUnserved returns the objects whose CRD is installed, and names the others.
// Helm can neither upgrade nor uninstall a release while its old or its new manifest has one of those.
func dropUnserved(server discovery.ServerResourcesInterface, objects []*unstructured.Unstructured) (rest []*unstructured.Unstructured, unserved []string, err error) {
	for _, object := range objects {
		if slices.Contains(optionalGroups, object.GroupVersionKind().Group) {
			served, err := server.ServerResourcesForGroupVersion(object.GetAPIVersion())
			if err != nil && !apierrors.IsNotFound(err) {
				return nil, nil, fmt.Errorf("asking Kubernetes whether it serves %s: %w", object.GetAPIVersion(), err)
			}
			if err != nil || !slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Kind == object.GetKind() }) {
				unserved = append(unserved, fmt.Sprintf("%s %q (%s)", object.GetKind(), object.GetName(), object.GetAPIVersion()))
				continue
			}
		}
		rest = append(rest, object)
	}
	return rest, unserved, nil
}

// forgetUnserved takes the objects whose CRD has been removed out of the stored release. Kubernetes deleted them with it.
func (a *actions) forgetUnserved() error {
	if !slices.ContainsFunc(optionalGroups, func(group string) bool { return strings.Contains(a.current.Manifest, group) }) {
		return nil
	}
	objects, err := postrender.Parse(strings.NewReader(a.current.Manifest))
	if err != nil {
		return err
	}
	rest, unserved, err := dropUnserved(a.run.discovery, objects)
	if err != nil || len(unserved) == 0 {
		return err
	}
	manifest, err := manifestOf(rest)
	if err != nil {
		return err
	}
	a.current.Manifest = manifest.String()
	return a.Config().Releases.Update(a.current)
}
