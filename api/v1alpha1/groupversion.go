// Package v1alpha1 is the one schema of a Kudu cluster. The CRD, the chart's
// values.schema.json and the reference are generated from these types.
//
// +kubebuilder:object:generate=true
// +groupName=kuduoperator.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

//go:generate controller-gen object paths=.
//go:generate go run -C ../.. ./hack/gen

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "kuduoperator.io", Version: "v1alpha1"}

var kinds = []runtime.Object{&KuduCluster{}, &KuduClusterList{}}

func register(objects ...runtime.Object) { kinds = append(kinds, objects...) }

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, kinds...)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
