//go:build e2e

package bench

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"kuduoperator.io/kudu-operator/test/controlplane"
	"kuduoperator.io/kudu-operator/test/harness"
)

var clusterCount = flag.Int("clusters", 100, "how many KuduClusters the Footprint suite compares the operators on; ours alone gets ten times that")

const (
	stockOperator  = "stock Helm operator"
	stockNoOpenAPI = "stock, no OpenAPI validation"

	// A figure's name is its work, a slash and its unit.
	installs   = "install/"
	idlePasses = "idle/"
	checks     = "check/"
	restarts   = "restart/"

	cpuUsed      = "CPU ms"
	wallUsed     = "ms"
	requestsSent = "requests"
	writesSent   = "writes"
	peakMemory   = "peak MiB"
)

func TestFootprint(t *testing.T) {
	ours := controlplane.Ours(t)
	stock := []string{controlplane.Build(t, "test/bench/stock"), "--chart", harness.RepoPath("helm-charts/kudu")}
	restarted := false
	all := alternate(t,
		contender{operator, func(t *testing.T) figures {
			return newFleet(controlplane.Start(t), ours, *clusterCount).idle().restart().check().figures
		}},
		contender{stockOperator, func(t *testing.T) figures {
			fleet := newFleet(controlplane.Start(t, acceptAnyStatus), stock, *clusterCount).idle()
			// It is the idle pass again for every cluster, and takes a third of the run.
			if !restarted {
				fleet, restarted = fleet.restart(), true
			}
			return fleet.check().figures
		}},
		contender{stockNoOpenAPI, func(t *testing.T) figures {
			return newFleet(controlplane.Start(t, acceptAnyStatus), append(slices.Clone(stock), "--openapi-validation=false"), *clusterCount).figures
		}},
	)
	compare := func(rival, work, unit string, goal target) row {
		title := map[string]string{
			installs:   fmt.Sprintf("%d new KuduClusters", *clusterCount),
			idlePasses: "A pass that changes nothing",
			checks:     "A full check that finds no drift",
			restarts:   fmt.Sprintf("Restart with %d KuduClusters", *clusterCount),
		}[work]
		return row{work: title, unit: unit, ours: all.of(operator, work+unit), rival: rival, theirs: all.of(rival, work+unit), goal: goal}
	}
	report(t,
		compare(stockOperator, installs, cpuUsed, timesLess(10)),
		compare(stockOperator, installs, requestsSent, timesLess(2)),
		compare(stockOperator, installs, peakMemory, timesLess(2)),
		compare(stockNoOpenAPI, installs, cpuUsed, timesLess(2)),
		compare(stockOperator, idlePasses, cpuUsed, timesLess(50)),
		compare(stockOperator, idlePasses, writesSent, atMost(0)),
		compare(stockOperator, checks, cpuUsed, target{}),
		compare(stockOperator, checks, writesSent, atMost(0)),
		compare(stockOperator, restarts, cpuUsed, timesLess(50)),
		compare(stockOperator, restarts, writesSent, atMost(0)),
	)

	plane := controlplane.Start(t)
	measureSecrets(t, plane, ours, stock)
	measureUnreachable(t, measureMany(t, plane, ours, all))
}

// The library's status does not fit the CRD's schema.
func acceptAnyStatus(crd *apiextensionsv1.CustomResourceDefinition) {
	crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["status"] = apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
}

// fleet is an operator with its clusters, and what has been measured of it.
type fleet struct {
	plane    *controlplane.Plane
	command  []string
	process  *controlplane.Operator
	clusters []*unstructured.Unstructured
	figures  figures
}

func newFleet(plane *controlplane.Plane, command []string, count int) *fleet {
	f := &fleet{plane: plane, command: command, process: plane.Run(command...), figures: figures{}}
	f.process.Settle()
	began := time.Now()
	f.clusters = plane.Install(count)
	f.figures[installs+wallUsed] = float64(time.Since(began).Milliseconds())
	f.settle(installs, 1)
	return f
}

// settle notes what the operator used for each of so many pieces of work.
func (f *fleet) settle(work string, pieces int) {
	usage := f.process.Settle()
	f.figures[work+cpuUsed] = usage.CPU.Seconds() * 1000 / float64(pieces)
	f.figures[work+requestsSent] = float64(len(usage.Requests)) / float64(pieces)
	f.figures[work+writesSent] = float64(len(usage.Writes())) / float64(pieces)
	f.figures[work+peakMemory] = usage.PeakMiB
}

// some are the clusters on which single passes are measured.
func (f *fleet) some() []*unstructured.Unstructured {
	return f.clusters[:min(len(f.clusters), 10)]
}

func (f *fleet) idle() *fleet {
	for _, cluster := range f.some() {
		f.plane.Touch(cluster)
	}
	f.settle(idlePasses, len(f.some()))
	return f
}

// check causes the pass that our operator also makes once a period: it renders, and reads every object.
func (f *fleet) check() *fleet {
	for _, cluster := range f.some() {
		f.plane.Touch(&corev1.Service{ObjectMeta: controlplane.Part(cluster, "master-ui")})
	}
	f.settle(checks, len(f.some()))
	return f
}

func (f *fleet) restart() *fleet {
	f.process.Stop()
	f.process = f.plane.Run(f.command...)
	f.settle(restarts, 1)
	return f
}
