package release

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"

	"kuduoperator.io/kudu-operator/internal/postrender"
)

// optionalGroups hold the chart's kinds that are other projects' CRDs.
var optionalGroups = []string{"gateway.networking.k8s.io", "monitoring.coreos.com"}

// CRDs are not watched, so a release that lacks one is tried again this often.
const unservedRetry = 30 * time.Second

// dropUnserved returns a manifest without the objects whose CRD is not installed, and names those.
// Helm can neither upgrade nor uninstall a release while its old or its new manifest has one.
func dropUnserved(server discovery.ServerResourcesInterface, manifest string) (rest string, unserved []string, err error) {
	if !slices.ContainsFunc(optionalGroups, func(group string) bool { return strings.Contains(manifest, group) }) {
		return manifest, nil, nil
	}
	objects, err := postrender.Parse(strings.NewReader(manifest))
	if err != nil {
		return "", nil, err
	}
	var kept bytes.Buffer
	for _, object := range objects {
		if slices.Contains(optionalGroups, object.GroupVersionKind().Group) {
			served, err := server.ServerResourcesForGroupVersion(object.GetAPIVersion())
			if err != nil && !apierrors.IsNotFound(err) {
				return "", nil, fmt.Errorf("asking Kubernetes whether it serves %s: %w", object.GetAPIVersion(), err)
			}
			if err != nil || !slices.ContainsFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Kind == object.GetKind() }) {
				unserved = append(unserved, fmt.Sprintf("%s %q (%s)", object.GetKind(), object.GetName(), object.GetAPIVersion()))
				continue
			}
		}
		kept.WriteString("---\n")
		if err := json.NewEncoder(&kept).Encode(object.Object); err != nil {
			return "", nil, err
		}
	}
	if len(unserved) == 0 {
		return manifest, nil, nil
	}
	return kept.String(), unserved, nil
}

// forgetUnserved takes the objects whose CRD has been removed out of the stored release. Kubernetes deleted them with it.
func (a *actions) forgetUnserved() error {
	rest, unserved, err := dropUnserved(a.run.discovery, a.current.Manifest)
	if err != nil || len(unserved) == 0 {
		return err
	}
	a.current.Manifest = rest
	return a.Config().Releases.Update(a.current)
}
