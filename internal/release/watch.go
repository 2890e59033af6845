package release

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/operator-framework/helm-operator-plugins/pkg/watches"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	helmcharts "kuduoperator.io/kudu-operator/helm-charts"
)

// builtInChart is the chart path that stands for the chart inside the binary.
const builtInChart = "helm-charts/kudu"

// Watch is the one entry of a watches file, with its chart loaded and its defaults filled in.
type Watch struct {
	watches.Watch
	// Selects says whether a KuduCluster with these labels is this operator's.
	Selects labels.Selector
}

// ParseWatches reads a watches file that lies in dir. The library's own loader
// would ignore misspelt keys and insist on a chart on disk.
func ParseWatches(text []byte, dir string) (Watch, error) {
	var entries []watches.Watch
	if err := yaml.UnmarshalStrict(text, &entries); err != nil {
		return Watch{}, err
	}
	kind := v1alpha1.GroupVersion.WithKind("KuduCluster")
	if len(entries) != 1 || entries[0].GroupVersionKind != kind {
		return Watch{}, fmt.Errorf("want exactly one entry, with group %s, version %s and kind %s", kind.Group, kind.Version, kind.Kind)
	}
	watch := Watch{Watch: entries[0], Selects: labels.Everything()}
	if watch.ReconcilePeriod == nil {
		watch.ReconcilePeriod = &metav1.Duration{Duration: 10 * time.Minute}
	}
	if watch.MaxConcurrentReconciles == nil {
		watch.MaxConcurrentReconciles = new(8)
	}
	if watch.ReconcilePeriod.Duration < time.Second || *watch.MaxConcurrentReconciles < 1 {
		return Watch{}, errors.New("reconcilePeriod must be at least 1s, and maxConcurrentReconciles at least 1")
	}
	if watch.WatchDependentResources != nil && !*watch.WatchDependentResources {
		return Watch{}, errors.New("watchDependentResources cannot be false: the safety rules depend on those watches")
	}
	for key, value := range watch.OverrideValues {
		watch.OverrideValues[key] = os.ExpandEnv(value)
	}
	if _, err := watch.Override(map[string]any{}); err != nil {
		return Watch{}, err
	}
	var err error
	if watch.Selector != nil {
		if watch.Selects, err = metav1.LabelSelectorAsSelector(watch.Selector); err != nil {
			return Watch{}, fmt.Errorf("selector: %w", err)
		}
	}
	if watch.Chart, err = loadChart(watch.ChartPath, dir); err != nil {
		return Watch{}, fmt.Errorf("chart %q: %w", watch.ChartPath, err)
	}
	return watch, nil
}

func loadChart(path, dir string) (*chart.Chart, error) {
	if path != builtInChart {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		return loader.Load(path)
	}
	var files []*loader.BufferedFile
	err := fs.WalkDir(helmcharts.FS, "kudu", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := helmcharts.FS.ReadFile(name)
		files = append(files, &loader.BufferedFile{Name: strings.TrimPrefix(name, "kudu/"), Data: data})
		return err
	})
	if err != nil {
		return nil, err
	}
	return loader.LoadFiles(files)
}
