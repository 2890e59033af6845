package release

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/release"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/postrender"
)

// Refusal says why a release cannot be adopted, and the way out.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// comparison is a refusal that holds for one spec and one revision.
type comparison struct {
	subject string
	refusal Refusal
}

// Adopt marks a release of the chart alone as the operator's, if the spec renders
// just what is running. Before that it calls prepare with what the pods run.
func (r *Releaser) Adopt(ctx context.Context, request Request, spec map[string]any, memory *Memory, prepare func(cluster.Rendered) error) error {
	config, err := r.actions.configs.ActionConfigFor(ctx, request.Object)
	if err != nil {
		return err
	}
	theirs, err := config.Releases.Last(request.Object.GetName())
	switch {
	case err != nil:
		return err
	case theirs.Chart.Name() != r.chart.Name():
		return Refusal(fmt.Sprintf("it was made from the chart %q. Give the KuduCluster another name.", theirs.Chart.Name()))
	case theirs.Info.Status != release.StatusDeployed:
		return Refusal(fmt.Sprintf("its last revision is %s. Finish it with helm upgrade.", theirs.Info.Status))
	case len(request.PostRender.Patches) > 0:
		return Refusal("spec.patches would change it. Add them after the adoption.")
	}
	// A refused adoption is tried on every pass, and rendering is most of its cost.
	subject := fmt.Sprint(request.Object.GetGeneration(), theirs.Version, theirs.Info.LastDeployed)
	if memory.compared.subject == subject {
		return memory.compared.refusal
	}
	if err := r.compare(theirs, spec); err != nil {
		if refusal, refused := errors.AsType[Refusal](err); refused {
			memory.compared = comparison{subject, refusal}
		}
		return err
	}
	if err := r.checkRolledOut(ctx, theirs, request.PostRender); err != nil {
		return err
	}
	_, running, err := postrender.Run(request.PostRender, strings.NewReader(theirs.Manifest))
	if err != nil {
		return Refusal(err.Error())
	}
	if err := prepare(running); err != nil {
		return err
	}
	theirs.Labels = labels.Merge(theirs.Labels, ownerLabels())
	return config.Releases.Update(theirs)
}

// compare renders the spec as the chart alone would.
func (r *Releaser) compare(theirs *release.Release, spec map[string]any) error {
	capabilities, err := r.actions.sharedCapabilities()
	if err != nil {
		return err
	}
	values := runtime.DeepCopyJSON(spec)
	if held, found := theirs.Config["operator"]; found {
		values["operator"] = held
	}
	install := action.NewInstall(&action.Configuration{Log: func(string, ...any) {}})
	install.ReleaseName, install.Namespace, install.DryRun, install.ClientOnly = theirs.Name, theirs.Namespace, true, true
	install.KubeVersion, install.APIVersions = &capabilities.KubeVersion, capabilities.APIVersions
	ours, err := install.Run(r.chart, values)
	if err != nil {
		return Refusal(fmt.Sprintf("the spec does not render: %v", err))
	}
	found, err := differences(theirs.Manifest, ours.Manifest)
	if err != nil || len(found) == 0 {
		return err
	}
	const shown = 8
	if len(found) > shown {
		found = append(found[:shown], fmt.Sprintf("and %d more", len(found)-shown))
	}
	return Refusal(fmt.Sprintf("the spec renders something else: %s. Make the spec equal to `helm get values %s`, and upgrade the release to chart version %s first.",
		strings.Join(found, "; "), theirs.Name, r.chart.Metadata.Version))
}

// checkRolledOut makes sure that every pod runs what the manifest says.
func (r *Releaser) checkRolledOut(ctx context.Context, theirs *release.Release, input postrender.Input) error {
	for group := range input.Groups {
		var set appsv1.StatefulSet
		if err := r.actions.reader.Get(ctx, client.ObjectKey{Namespace: theirs.Namespace, Name: theirs.Name + "-" + string(group)}, &set); client.IgnoreNotFound(err) != nil {
			return err
		}
		if set.Status.ObservedGeneration < set.Generation || set.Status.UpdatedReplicas != set.Status.Replicas {
			return Refusal(fmt.Sprintf("StatefulSet %s is in the middle of a rolling update. Let that finish.", set.Name))
		}
	}
	return nil
}
