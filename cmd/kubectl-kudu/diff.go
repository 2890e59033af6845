package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/internal/plan"
)

// difference is what applying one KuduCluster would do.
type difference struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Fields are those of the spec that change.
	Fields []fieldChange `json:"fields,omitempty"`
	// Objects are those of the release that change.
	Objects []string `json:"objects,omitempty"`
	plan.Preview
}

type differ struct {
	*session
	// fieldManager is set for a server-side apply.
	fieldManager string
}

func diffCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "diff -f FILE",
		Short: "Show what applying a KuduCluster would restart, move and refuse",
		Args:  cobra.NoArgs,
	}
	files, output, d := fileFlags(command), outputFlag(command), differ{session: s}
	command.Flags().StringVar(&d.fieldManager, "field-manager", "", "Judge a server-side apply by this manager, such as kubectl or kustomize-controller")
	command.RunE = func(command *cobra.Command, _ []string) error {
		manifests, err := readManifests(files)
		if err := errors.Join(err, s.connect()); err != nil {
			return err
		}
		var differences []difference
		refused := false
		for _, m := range manifests {
			if m.GetKind() != kindCluster {
				continue
			}
			found, err := d.diff(command.Context(), m.Unstructured)
			if err != nil {
				return fmt.Errorf("%s: %w", m.source, err)
			}
			differences, refused = append(differences, found), refused || len(found.Refusals) > 0
			if *output == "" {
				s.sayDifference(found)
			}
		}
		if len(differences) == 0 {
			return errors.New("found no KuduCluster. For the other kinds, use verify")
		} else if *output != "" {
			err = s.print(*output, differences)
		}
		if refused {
			return errors.New("it would be refused")
		}
		return err
	}
	return command
}

func (d differ) diff(ctx context.Context, object *unstructured.Unstructured) (difference, error) {
	if object.GetNamespace() == "" {
		object.SetNamespace(d.namespace)
	} else if asked := *d.flags.Namespace; asked != "" && asked != object.GetNamespace() {
		return difference{}, fmt.Errorf("the object is in namespace %q, and --namespace is %q", object.GetNamespace(), asked)
	}
	found := difference{Namespace: object.GetNamespace(), Name: object.GetName()}
	live := &unstructured.Unstructured{}
	live.SetGroupVersionKind(object.GroupVersionKind())
	if err := d.everywhere.Get(ctx, client.ObjectKeyFromObject(object), live); apierrors.IsNotFound(err) {
		live = nil
	} else if err != nil {
		return found, d.explain(err)
	}
	if err := d.dryRunApply(ctx, live, object); apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
		found.Refusals = []plan.Effect{{Name: "Invalid", Detail: err.Error()}}
		return found, nil
	} else if err != nil {
		return found, err
	}
	if live != nil {
		found.Fields = changedFields("", live.Object["spec"], object.Object["spec"])
	}
	return found, d.rehearse(ctx, live, object, &found)
}

// dryRunApply turns an object into what kubectl apply would make of it, with the API server's defaults and verdict.
func (d differ) dryRunApply(ctx context.Context, live, object *unstructured.Unstructured) error {
	if live == nil {
		return d.everywhere.Create(ctx, object, client.DryRunAll)
	}
	wanted, err := json.Marshal(object)
	if err != nil {
		return err
	}
	if d.fieldManager != "" {
		return d.everywhere.Patch(ctx, object, client.RawPatch(types.ApplyPatchType, wanted), client.DryRunAll, client.FieldOwner(d.fieldManager), client.ForceOwnership)
	}
	current, err := json.Marshal(live)
	if err != nil {
		return err
	}
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch([]byte(live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]), wanted, current)
	if err != nil {
		return err
	}
	return d.everywhere.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch), client.DryRunAll)
}
