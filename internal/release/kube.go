package release

import (
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"slices"

	"github.com/operator-framework/helm-operator-plugins/pkg/manifestutil"
	"go.yaml.in/yaml/v2"
	"helm.sh/helm/v3/pkg/kube"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kuduoperator.io/kudu-operator/internal/postrender"
)

// kubeClient is Helm's client and post-renderer for one run of the library. It
// spares Helm the parsing of a manifest that it has just been given, and notes what Helm writes.
type kubeClient struct {
	*kube.Client
	run *libraryRun
	// manifest is the last that Run returned, and asJSON the same objects as a stream of JSON.
	manifest, asJSON []byte
}

// Run edits the chart's objects, and makes the KuduCluster their owner. The library's own post-renderer would parse them twice more for that.
func (c *kubeClient) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	var objects []*unstructured.Unstructured
	if objects, c.run.rendered, c.run.cause = postrender.Run(c.run.PostRender, rendered); c.run.cause != nil {
		return nil, c.run.cause
	}
	c.run.endRender()
	if objects, c.run.unserved, c.run.cause = dropUnserved(c.run.discovery, objects); c.run.cause != nil {
		return nil, c.run.cause
	}
	owner := metav1.NewControllerRef(c.run.Object, c.run.Object.GroupVersionKind())
	var asJSON bytes.Buffer
	for _, object := range objects {
		if !manifestutil.HasResourcePolicyKeep(object.GetAnnotations()) {
			object.SetOwnerReferences(append(object.GetOwnerReferences(), *owner))
		}
		if err := json.NewEncoder(&asJSON).Encode(object.Object); err != nil {
			return nil, err
		}
	}
	manifest, err := manifestOf(objects)
	if err != nil {
		return nil, err
	}
	c.manifest, c.asJSON = manifest.Bytes(), asJSON.Bytes()
	return manifest, nil
}

func manifestOf(objects []*unstructured.Unstructured) (*bytes.Buffer, error) {
	manifest := &bytes.Buffer{}
	for _, object := range objects {
		text, err := yaml.Marshal(object.Object)
		if err != nil {
			return nil, err
		}
		manifest.WriteString("---\n")
		manifest.Write(text)
	}
	return manifest, nil
}

func (c *kubeClient) Build(manifest io.Reader, validate bool) (kube.ResourceList, error) {
	text, err := io.ReadAll(manifest)
	if err != nil {
		return nil, err
	}
	if bytes.Equal(text, c.manifest) {
		text = c.asJSON
	}
	return c.Client.Build(bytes.NewReader(text), validate)
}

// IsReachable saves a request. The run has just read the release.
func (*kubeClient) IsReachable() error { return nil }

func (c *kubeClient) Create(objects kube.ResourceList) (*kube.Result, error) {
	result, err := c.Client.Create(objects)
	if err == nil {
		c.note(objects)
	}
	return result, err
}

func (c *kubeClient) Update(original, target kube.ResourceList, force bool) (*kube.Result, error) {
	// Of the others Helm returns whatever it last read, which may be drift that it has not seen.
	var changed kube.ResourceList
	for _, next := range target {
		if last := original.Get(next); last == nil || !reflect.DeepEqual(last.Object, next.Object) {
			changed.Append(next)
		}
	}
	// Plain Update never looks at the live object of a custom kind, which a failed upgrade may not have reached.
	result, err := c.UpdateThreeWayMerge(original, target, force)
	if err == nil {
		c.note(changed)
		for _, gone := range result.Deleted {
			delete(c.run.versions, gone.Object.(metav1.Object).GetUID())
		}
	}
	return result, err
}

// note keeps our own writes from being taken for drift. Helm has replaced each object with the API server's answer.
func (c *kubeClient) note(written kube.ResourceList) {
	for _, info := range written {
		// The cache never shows these.
		if !slices.Contains(optionalGroups, info.Mapping.GroupVersionKind.Group) {
			c.run.versions.note(info.Object.(metav1.Object))
		}
	}
}
