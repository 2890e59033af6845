package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/utils/ptr"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

const (
	serverBarWidth     = 8
	finishedOperations = 3
)

var stateColours = map[string]colour{
	"Running": green, "Succeeded": green, "Done": green,
	"Down": red, "Failed": red, "Blocked": red,
	"Pending": faint, "Retired": faint, "Cancelled": faint,
}

func paintState[S ~string](state S) painted {
	return paint(cmp.Or(stateColours[string(state)], yellow), state)
}

// statusText puts the plan before the servers, of which a terminal may show only the first.
func statusText(out *screen, status clusterStatus) string {
	c := status.Cluster
	parts := []string{healthText(out, c), planText(out, c.Status.Plan), serversText(out, c.Status.Servers), operationsText(out, status.Operations)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

func healthText(out *screen, c *v1alpha1.KuduCluster) string {
	status, name := c.Status, paint(bold, c.Namespace+"/"+c.Name)
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	if ready == nil {
		return out.format("%s  %s: the operator has not reported on it. Is it running, and does it watch this namespace?\n", name, paint(yellow, "Unknown"))
	}
	headline := paint(yellow, ready.Reason)
	if ready.Status == metav1.ConditionTrue {
		headline.colour = green
	} else if meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled) {
		headline = paint(red, "Stalled ("+ready.Reason+")")
	}
	text := out.format("%s  %s: %s\n", name, headline, ready.Message)
	add := func(label, format string, args ...any) {
		text += out.format("%-10s", label) + out.format(format, args...) + "\n"
	}
	if status.ObservedGeneration != c.Generation {
		add("Spec", "%s", paint(yellow, "The operator has not seen the latest edit"))
	}
	add("Kudu", "%s, %s/%s masters, %s/%s tservers", cmp.Or(status.Version, "not started"), status.ReadyMasters, c.Spec.Master.Replicas, status.ReadyTServers, status.WantedTServers)
	if t := status.Tablets; t != nil {
		count := func(n int32, c colour, what string) painted {
			if n == 0 {
				c = plain
			}
			return paint(c, fmt.Sprint(n, " ", what))
		}
		add("Tablets", "%s, %s, %s", count(t.Healthy, green, "healthy"), count(t.UnderReplicated, yellow, "under-replicated"), count(t.Unavailable, red, "unavailable"))
	}
	for _, condition := range status.Conditions {
		inHeadline := slices.Contains([]string{v1alpha1.ConditionReady, v1alpha1.ConditionReconciling, v1alpha1.ConditionStalled}, condition.Type)
		if !inHeadline && condition.Status == metav1.ConditionFalse {
			add("Not", "%s: %s", paint(yellow, condition.Type), condition.Message)
		}
	}
	if last := status.LastBackup; last != nil {
		add("Backup", "%s ago, by %s", age(last.PointInTime), last.Name)
	}
	return text
}

func planText(out *screen, plan *v1alpha1.Plan) string {
	if plan == nil {
		return ""
	}
	text := out.format("%s\n", paint(bold, plan.Operation))
	for i, step := range plan.Steps {
		branch := "├─"
		if i == len(plan.Steps)-1 {
			branch = "└─"
		}
		state := paintState(step.State)
		state.text = fmt.Sprintf("%-7s", state.text)
		line := out.format("%s %s %s", branch, state, step.Name)
		if progress := tallyOf(step); progress != nil {
			line += out.format("  %s", progress)
		}
		if step.Rule != "" {
			line += out.format("  by rule %s", step.Rule)
		}
		if step.Message != "" {
			line += out.format("  %s", paint(faint, step.Message))
		}
		text += line + "\n"
	}
	return text
}

// serversText scales each bar by the greatest value of its column.
func serversText(out *screen, servers []v1alpha1.ServerStatus) string {
	if len(servers) == 0 {
		return ""
	}
	figures := func(s v1alpha1.ServerStatus) [3]int64 {
		return [3]int64{int64(ptr.Deref(s.Replicas, 0)), int64(ptr.Deref(s.Leaders, 0)), ptr.Deref(s.Bytes, 0)}
	}
	var most [3]int64
	for _, server := range servers {
		for i, figure := range figures(server) {
			most[i] = max(most[i], figure)
		}
	}
	rows := [][]any{{"SERVER", "STATE", "ROLE", "ZONE", "REPLICAS", "LEADERS", "BYTES", "MESSAGE"}}
	for _, server := range servers {
		f := figures(server)
		gauge := func(i int, label any) any {
			if server.Replicas == nil {
				return ""
			}
			return paint(cyan, fmt.Sprint(bar(f[i], most[i], serverBarWidth), " ", label))
		}
		rows = append(rows, []any{server.Name, paintState(server.State), server.Role, server.Location, gauge(0, f[0]), gauge(1, f[1]), gauge(2, bytesText(f[2])), server.Message})
	}
	return out.table(rows)
}

// operationsText shows those that have not finished, and the latest that have.
func operationsText(out *screen, operations []v1alpha1.KuduOperation) string {
	var rows [][]any
	finished := 0
	for _, o := range slices.Backward(operations) {
		if o.Status.Phase.Finished() {
			if finished++; finished > finishedOperations {
				continue
			}
		}
		rows = append(rows, []any{o.Name, o.Spec.Type, paintState(o.Status.Phase), age(o.CreationTimestamp), o.Status.Message})
	}
	if len(rows) == 0 {
		return ""
	}
	rows = append(rows, []any{"OPERATION", "TYPE", "PHASE", "AGE", "MESSAGE"})
	slices.Reverse(rows)
	return out.table(rows)
}

func age(since metav1.Time) string { return duration.HumanDuration(time.Since(since.Time)) }

func bytesText(bytes int64) string { return humanize.IBytes(uint64(max(0, bytes))) }
