package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/admission"
	"kuduoperator.io/kudu-operator/internal/backup"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/plan"
	"kuduoperator.io/kudu-operator/internal/release"
)

// finding is the verdict on one object.
type finding struct {
	Source   string   `json:"source"`
	Kind     string   `json:"kind"`
	Name     string   `json:"name"`
	Problems []string `json:"problems"`
}

func verifyCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "verify -f FILE",
		Short: "Check manifests offline, as the API server, the chart and the operator would",
		Args:  cobra.NoArgs,
	}
	files, output := fileFlags(command), outputFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		manifests, err := readManifests(files)
		if err != nil {
			return err
		}
		var findings []finding
		v, refused := newVerifier(), 0
		for _, m := range manifests {
			found := finding{Source: m.source, Kind: m.GetKind(), Name: cmp.Or(m.GetName(), m.GetGenerateName())}
			found.Problems = append([]string{}, v.verify(command.Context(), m.Unstructured)...)
			findings, refused = append(findings, found), refused+min(1, len(found.Problems))
		}
		if *output != "" {
			err = s.print(*output, findings)
		} else {
			s.sayFindings(findings)
		}
		if refused > 0 {
			return fmt.Errorf("%d of %d objects would be refused", refused, len(findings))
		}
		return err
	}
	return command
}

func (s *session) sayFindings(findings []finding) {
	for _, found := range findings {
		verdict := paint(green, "is valid")
		if len(found.Problems) > 0 {
			verdict = paint(red, "would be refused:")
		}
		s.out.say("%s: %s %s %s", found.Source, found.Kind, found.Name, verdict)
		for _, problem := range found.Problems {
			s.out.say("  %s", problem)
		}
	}
}

// verifier keeps the CRDs that it has read.
type verifier map[string]*admission.Kind

func newVerifier() verifier { return verifier{} }

// verify returns what an object's creation would be refused for. It fills in the object's defaults.
func (v verifier) verify(ctx context.Context, object *unstructured.Unstructured) []string {
	if object.GetAPIVersion() != v1alpha1.GroupVersion.String() {
		return []string{fmt.Sprintf("apiVersion is %q, and must be %s", object.GetAPIVersion(), v1alpha1.GroupVersion)}
	}
	if v[object.GetKind()] == nil {
		kind, err := admission.Load(object.GetKind())
		if err != nil {
			return []string{err.Error()}
		}
		v[object.GetKind()] = kind
	}
	if problems := v[object.GetKind()].Create(ctx, object.Object); len(problems) > 0 {
		return problems
	}
	object.SetNamespace(cmp.Or(object.GetNamespace(), "default"))
	if check := operatorChecks[object.GetKind()]; check != nil {
		if err := check(object); err != nil {
			return []string{err.Error()}
		}
	}
	return nil
}

// operatorChecks find what the API server accepts and the operator then refuses.
var operatorChecks = map[string]func(*unstructured.Unstructured) error{
	kindCluster: verifyCluster,
	kindOperation: func(object *unstructured.Unstructured) error {
		operation, plain := &v1alpha1.KuduOperation{}, &v1alpha1.KuduCluster{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, operation); err != nil || operation.Spec.Job == nil {
			return err
		}
		source, err := release.BuiltInChart()
		if err == nil {
			plain.Name, plain.Namespace = operation.Spec.Cluster, operation.Namespace
			_, err = release.OperationJob(source, fields{}, plain, operation, nil)
		}
		return err
	},
	"KuduBackup": func(object *unstructured.Unstructured) error {
		typed := &v1alpha1.KuduBackup{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
			return err
		}
		return backup.OfBackup(typed).Invalid
	},
}

// verifyCluster renders a cluster of which nothing exists yet. What it refers to is taken to be there.
func verifyCluster(object *unstructured.Unstructured) error {
	spec, kuduCluster, err := release.Watch{}.Parse(object)
	if err != nil {
		return err
	}
	s := &cluster.Snapshot{Name: kuduCluster.Name, Namespace: kuduCluster.Namespace, Spec: kuduCluster.Spec}
	held, stall := plan.New(s).HoldAtEnd()
	if stall != nil && stall.Reason == "UnsupportedVersion" {
		return fmt.Errorf("%s", stall.Message)
	}
	source, err := release.BuiltInChart()
	if err == nil {
		_, _, err = release.Rehearse(source, spec, s, held)
	}
	return err
}
