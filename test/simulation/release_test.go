package simulation

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

// files is the release's ConfigMap.
type files struct {
	cluster.Held
	spec     *v1alpha1.KuduClusterSpec
	rendered cluster.Rendered
	external bool
}

// render is the chart, and the post-renderer's stamp.
func render(spec *v1alpha1.KuduClusterSpec, held cluster.Held) *files {
	f := &files{Held: held, spec: spec, rendered: cluster.Rendered{}, external: spec.External.Enabled()}
	for _, group := range groups {
		if group.Pool() != "" && f.pool(group) == nil {
			continue
		}
		start := cluster.Start{
			Image: cmp.Or(held.Images[group.Role()], spec.Image.Reference()), Template: spec.TServer.PriorityClassName, Masters: held.PublishedMasters,
			Flags: map[string]string{liveFlag: string(spec.Flags[liveFlag].Raw), startFlag: string(spec.Flags[startFlag].Raw)}, AskedFlags: []string{liveFlag, startFlag},
		}
		if group == cluster.MasterGroup {
			start.Template, start.Masters = spec.Master.PriorityClassName, 0
			start.Flags[replicasFlag] = fmt.Sprint(held.TargetTServers >= 3)
		}
		start.Asked = start.Template
		start.Flags[cluster.FlagsMarkFlag] = cluster.FlagsMarkPrefix + start.Flags[liveFlag] + "/" + start.Flags[startFlag] + start.Flags[replicasFlag] + "/" + strconv.Itoa(start.Masters)
		f.rendered[group] = start
	}
	return f
}

func (f *files) pool(group cluster.GroupID) *v1alpha1.Pool {
	if pool, wanted := f.spec.TServer.Pools[group.Pool()]; wanted {
		pool.Replicas = 0
		return &pool
	}
	return f.Pools[group.Pool()].Removed
}

func (f *files) size(group cluster.GroupID) (pods, services int) {
	switch group {
	case cluster.MasterGroup:
		return f.Masters, f.MasterServices
	case cluster.BaseGroup:
		return f.TServers, f.TServerServices
	}
	return f.Pools[group.Pool()].TServers, f.Pools[group.Pool()].Services
}

// release applies the objects one by one, as Helm does, and returns nil if it broke off.
func (w *world) release(held cluster.Held) cluster.Rendered {
	o := w.operator
	if o.applied != nil && o.applied.spec == o.cache.spec && reflect.DeepEqual(o.applied.Held, held) {
		return o.applied.rendered
	}
	next := render(o.cache.spec, held)
	w.say("release %+v", held)
	o.applied = nil
	if !w.call(func() bool { w.files = next; w.applyServices(next); return true }) {
		return nil
	}
	for _, group := range groups {
		if !w.call(func() bool { w.applySet(next, group); return true }) {
			return nil
		}
	}
	o.applied = next
	return next.rendered
}

func (w *world) applyServices(f *files) {
	for _, group := range groups {
		pods, services := f.size(group)
		w.services[group] = max(pods, services)
		for ordinal := range w.services[group] {
			if s := w.server(group, ordinal); f.external {
				s.outside = cmp.Or(s.outside, &cluster.Outside{Created: w.now})
				s.outside.Address = f.Assigned[s.name].Host
			}
		}
	}
}

func (w *world) applySet(f *files, group cluster.GroupID) {
	start, rendered := f.rendered[group]
	pods, _ := f.size(group)
	if !rendered {
		pods = 0
	}
	w.checkPodCount(group, pods, f.spec.Hibernated)
	if set := w.sets[group]; !rendered {
		delete(w.sets, group)
	} else if set == nil || set.Replicas != pods || !reflect.DeepEqual(set.Start, start) {
		w.sets[group] = &statefulSet{cluster.StatefulSet{Replicas: pods, Start: start}, f.pool(group)}
	}
}
