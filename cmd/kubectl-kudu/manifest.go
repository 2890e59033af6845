package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/resource"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

// manifest is an object of ours, and the file that it came from.
type manifest struct {
	*unstructured.Unstructured
	source string
}

func fileFlags(command *cobra.Command) *genericclioptions.FileNameFlags {
	flags := &genericclioptions.FileNameFlags{Usage: "A file or folder of manifests, or - for standard input", Filenames: new([]string), Kustomize: new(""), Recursive: new(false)}
	flags.AddFlags(command.Flags())
	command.MarkFlagsOneRequired("filename", "kustomize")
	return flags
}

// readManifests reads files with kubectl's own code, and leaves out the objects of other projects.
func readManifests(flags *genericclioptions.FileNameFlags) ([]manifest, error) {
	options := flags.ToOptions()
	infos, err := resource.NewLocalBuilder().Unstructured().ContinueOnError().FilenameParam(false, &options).Flatten().Do().Infos()
	if err != nil {
		return nil, err
	}
	var manifests []manifest
	for _, info := range infos {
		object := info.Object.(*unstructured.Unstructured)
		// One of our kinds under another group is a mistake that should be named.
		if kind := object.GroupVersionKind(); kind.Group == v1alpha1.GroupVersion.Group || strings.HasPrefix(kind.Kind, "Kudu") {
			manifests = append(manifests, manifest{object, info.Source})
		}
	}
	if len(manifests) == 0 {
		return nil, errors.New("found no object with the apiVersion " + v1alpha1.GroupVersion.String())
	}
	return manifests, nil
}
