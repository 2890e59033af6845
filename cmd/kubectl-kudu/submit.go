package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"helm.sh/helm/v3/pkg/strvals"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

type fields = map[string]any

// submission holds the flags of a command that creates or edits one object.
type submission struct {
	*session
	output       *format
	wait, dryRun bool
	timeout      time.Duration
	// name and settings are --name and --set, where a command has them.
	name     string
	settings []string
}

func newSubmission(s *session, command *cobra.Command) *submission {
	b := &submission{session: s, output: outputFlag(command)}
	command.Flags().BoolVar(&b.wait, "wait", false, "Show the progress until it is done")
	command.Flags().DurationVar(&b.timeout, "timeout", 0, "Stop waiting after this long, such as 10m. The work goes on. Implies --wait")
	command.Flags().BoolVar(&b.dryRun, "dry-run", false, "Have the API server check it, and print it, but change nothing")
	command.MarkFlagsMutuallyExclusive("wait", "dry-run")
	if command.ValidArgsFunction == nil {
		command.ValidArgsFunction = s.completeCluster
	}
	return b
}

func (b *submission) withName(command *cobra.Command) *submission {
	command.Flags().StringVar(&b.name, "name", "", "The new object's name, in place of a generated one")
	return b
}

func (b *submission) withSettings(command *cobra.Command) *submission {
	command.Flags().StringArrayVar(&b.settings, "set", nil, "Set any field of the spec, as in helm: --set a.b=value")
	return b
}

// newObject returns an object of ours with the given spec and --set. Without --name, the API server completes the prefix.
func (b *submission) newObject(kind, prefix string, spec fields) (*unstructured.Unstructured, error) {
	for _, setting := range b.settings {
		if err := strvals.ParseInto(setting, spec); err != nil {
			return nil, usageError("--set %s: %w", setting, err)
		}
	}
	metadata := fields{"name": b.name}
	if b.name == "" {
		metadata = fields{"generateName": prefix + "-"}
	}
	// JSON brings Go's many types down to those of an object.
	text, err := json.Marshal(fields{"apiVersion": v1alpha1.GroupVersion.String(), "kind": kind, "metadata": metadata, "spec": spec})
	object := &unstructured.Unstructured{}
	return object, errors.Join(err, object.UnmarshalJSON(text))
}

// create creates an object. A dry run prints it as it was sent, for use as a manifest.
func (b *submission) create(ctx context.Context, object *unstructured.Unstructured, judge judge) error {
	if !b.dryRun {
		return b.finish(ctx, object, "created", judge, b.client.Create(ctx, object))
	}
	if err := b.client.Create(ctx, object.DeepCopy(), client.DryRunAll); err != nil {
		return b.explain(err)
	}
	return b.print(b.dryRunFormat(), object)
}

func (b *submission) dryRunFormat() format {
	if *b.output == "" {
		return "yaml"
	}
	return *b.output
}

// patch merges a change into an object of ours.
func (b *submission) patch(ctx context.Context, kind, name string, change fields, done string, judge judge) error {
	text, err := json.Marshal(change)
	if err := errors.Join(err, b.connect()); err != nil {
		return err
	}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
	object.SetName(name)
	patch := client.RawPatch(types.MergePatchType, text)
	if !b.dryRun {
		return b.finish(ctx, object, done, judge, b.client.Patch(ctx, object, patch))
	}
	if err := b.client.Patch(ctx, object, patch, client.DryRunAll); err != nil {
		return b.explain(err)
	}
	return b.print(b.dryRunFormat(), b.printable(object))
}

func (b *submission) finish(ctx context.Context, object *unstructured.Unstructured, done string, judge judge, err error) error {
	if err != nil {
		return b.explain(err)
	}
	name := fmt.Sprintf("%s/%s", strings.ToLower(object.GetKind()), object.GetName())
	if *b.output == "" {
		b.out.say("%s %s", name, done)
	}
	if b.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, b.timeout, exitError{fmt.Errorf("%s is not done after %s, and goes on", name, b.timeout), exitTimeout})
		defer cancel()
	}
	if b.wait || b.timeout > 0 {
		var outcome string
		if outcome, err = b.await(ctx, object, judge); err == nil && *b.output == "" {
			b.out.say("%s", outcome)
		}
	}
	if *b.output != "" {
		err = errors.Join(err, b.print(*b.output, b.printable(object)))
	}
	return err
}

// put sets a field by its dotted path, if the flag was given.
func put(command *cobra.Command, spec fields, flag, path string, value any) {
	if !command.Flags().Changed(flag) {
		return
	}
	names := strings.Split(path, ".")
	for _, name := range names[:len(names)-1] {
		if spec[name] == nil {
			spec[name] = fields{}
		}
		spec = spec[name].(fields)
	}
	spec[names[len(names)-1]] = value
}
