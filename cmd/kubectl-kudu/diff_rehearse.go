package main

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v3/pkg/chart"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/internal/plan"
	"kuduoperator.io/kudu-operator/internal/release"
)

// rehearse runs a pass of the operator for the object as it would be, up to where that would act.
func (d differ) rehearse(ctx context.Context, live, object *unstructured.Unstructured, found *difference) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	spec, kuduCluster, err := release.Watch{}.Parse(object)
	source, chartErr := release.BuiltInChart()
	if err := errors.Join(err, chartErr); err != nil {
		return err
	}
	// The API server has just held the spec to the same schema, and compiling it takes longer than a render.
	source.Schema = nil
	reader := newLiveReader(d.everywhere, kuduCluster)
	s, err := (&observe.Kubernetes{Cache: reader, Live: reader}).Snapshot(ctx, kuduCluster)
	if err != nil {
		return err
	}
	read, err := d.kuduReader(ctx, s)
	if err != nil {
		return err
	}
	// The release as it stands is rendered while Kudu is read.
	before := make(chan map[string]fields, 1)
	go func(s cluster.Snapshot) { before <- currentObjects(source, live, &s) }(*s)
	if err := read(changedFlags(found.Fields)); err != nil {
		return err
	}

	held, stall := plan.New(s).HoldAtEnd()
	if stall != nil {
		found.Refusals = []plan.Effect{{Name: stall.Reason, Detail: stall.Message}}
		return nil
	}
	var objects []*unstructured.Unstructured
	if objects, s.Rendered, err = release.Rehearse(source, spec, s, held); err == nil {
		found.Objects, err = d.judgeObjects(ctx, <-before, objects)
	}
	if err != nil {
		found.Objects, found.Refusals = nil, []plan.Effect{{Name: "ReleaseFailed", Detail: err.Error()}}
		return ctx.Err()
	}
	if found.Preview = plan.New(s).Preview(); !sets.New(s.AskedFlags...).HasAll(found.WantFlags...) {
		if err := read(found.WantFlags); err != nil {
			return err
		}
		found.Preview = plan.New(s).Preview()
	}
	found.Warnings = append(found.Warnings, reader.warnings...)
	if s.Status.ClusterID != "" && s.Kudu.ClusterID == "" && s.Masters.Set != nil && s.Masters.Set.Replicas > 0 {
		found.Warnings = append(found.Warnings, "Kudu cannot be read through the API server's port-forward, so this may lack refusals: "+s.Kudu.Problem)
	}
	if s.Spec.External.Enabled() && slices.ContainsFunc(found.Fields, func(f fieldChange) bool { return strings.HasPrefix(f.Path, "external.") }) {
		found.Warnings = append(found.Warnings, "Outside addresses are known only once the Services have changed. Each server whose address changes restarts")
	}
	if s.Spec.Paused {
		found.Warnings = append(found.Warnings, "None of this happens while spec.paused is set")
	}
	return nil
}

// changedFlags are those that the planner is likely to ask about, which saves a second reading.
func changedFlags(changes []fieldChange) []string {
	var names []string
	for _, change := range changes {
		if _, name, isFlag := strings.Cut(change.Path, "flags."); isFlag {
			names = append(names, name)
		}
	}
	return names
}

// kuduReader returns a function that puts a new reading of Kudu, with the given flags, into the snapshot.
func (d differ) kuduReader(ctx context.Context, s *cluster.Snapshot) (func(flags []string) error, error) {
	dial, err := observe.DialThroughAPIServer(d.config)
	woken := make(chan struct{}, 1)
	watcher := observe.NewWatcher(ctx, dial, func() {
		select {
		case woken <- struct{}{}:
		default:
		}
	})
	return func(flags []string) error {
		for watcher.Aim(s, observe.Detail{Flags: flags}); ; {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-woken:
			}
			if reading := watcher.Latest(); slices.Equal(reading.AskedFlags, flags) {
				s.Now, s.Kudu, s.AskedFlags, s.MembersSince = time.Now(), reading.Kudu, reading.AskedFlags, reading.MembersSince
				return nil
			}
		}
	}, err
}

// currentObjects renders the spec that is live. If that cannot be done, every object counts as changed.
func currentObjects(source *chart.Chart, live *unstructured.Unstructured, s *cluster.Snapshot) map[string]fields {
	if live == nil {
		return nil
	}
	spec, kuduCluster, err := release.Watch{}.Parse(live)
	if err != nil {
		return nil
	}
	s.Spec = kuduCluster.Spec
	held, _ := plan.New(s).HoldAtEnd()
	objects, _, _ := release.Rehearse(source, spec, s, held)
	byName := map[string]fields{}
	for _, object := range objects {
		byName[nameOf(object)] = object.Object
	}
	return byName
}

func nameOf(object *unstructured.Unstructured) string {
	return object.GetKind() + "/" + object.GetName()
}

// judgeObjects names the changed objects, and returns why the API server would refuse one.
func (d differ) judgeObjects(ctx context.Context, before map[string]fields, objects []*unstructured.Unstructured) ([]string, error) {
	var names []string
	var group errgroup.Group
	group.SetLimit(8)
	for _, object := range objects {
		if reflect.DeepEqual(before[nameOf(object)], object.Object) {
			continue
		}
		names = append(names, nameOf(object))
		group.Go(func() error {
			// Any other failure, such as a right that we lack and the operator has, says nothing about the object.
			if err := release.DryRun(ctx, d.everywhere, object); apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
				return err
			}
			return nil
		})
	}
	slices.Sort(names)
	return names, group.Wait()
}
