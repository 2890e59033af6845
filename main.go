// Command kudu-operator runs Apache Kudu clusters on Kubernetes.
package main

import (
	"cmp"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	_ "k8s.io/client-go/plugin/pkg/client/auth"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/controller"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/internal/postrender"
	"kuduoperator.io/kudu-operator/internal/release"
)

//go:embed watches.yaml
var builtInWatches []byte

// version is stamped by the build.
var version = "dev"

var (
	ownNamespace = os.Getenv("POD_NAMESPACE")

	leaderElect    = flag.Bool("leader-elect", true, "Work only while holding the lease, so that two operators never act at once.")
	leaseNamespace = flag.String("leader-election-namespace", cmp.Or(ownNamespace, "kudu-operator-system"), "The namespace of the lease, which must exist. Operators exclude each other only if it is the same.")
	probeAddress   = flag.String("health-probe-bind-address", ":8081", "The address of /healthz and /readyz, or 0 for none.")
	metricsAddress = flag.String("metrics-bind-address", "0", "The address of /metrics, served over HTTPS to authorized callers, or 0 for none.")
	namespaces     = flag.String("namespaces", os.Getenv("WATCH_NAMESPACE"), "The namespaces to watch, separated by commas. Empty means all.")
	pprofAddress   = flag.String("pprof-bind-address", "0", "The address of Go's profiler, which is open to anyone who can reach it, or 0 for none.")
	showVersion    = flag.Bool("version", false, "Print the version, and exit.")
	watchesFile    = flag.String("watches-file", "", "A file to use in place of the built-in watches.yaml.")
)

func main() {
	logging := zap.Options{}
	logging.BindFlags(flag.CommandLine)
	flag.Parse()
	if *showVersion {
		fmt.Println(version)
		return
	}
	// Most of the heap is a cache that stays, and Go's default of 100 would double it.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(65)
	}
	ctrl.SetLogger(zap.New(zap.UseFlagOptions(&logging)))
	klog.SetLogger(ctrl.Log)
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "kudu-operator:", err)
		os.Exit(1)
	}
}

func run() error {
	watch, err := loadWatch()
	if err != nil {
		return fmt.Errorf("reading %s: %w", cmp.Or(*watchesFile, "watches.yaml"), err)
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	options := controller.Options{Watch: watch, Namespace: ownNamespace, DialPods: observe.DialDirectly, RelatedImages: postrender.RelatedImages(os.Environ())}
	if ownNamespace == "" {
		if options.DialPods, err = observe.DialThroughAPIServer(config); err != nil {
			return err
		}
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	manager, err := ctrl.NewManager(config, ctrl.Options{
		Scheme:                        scheme,
		Cache:                         observe.CacheOptions(strings.Fields(strings.ReplaceAll(*namespaces, ",", " "))),
		Metrics:                       metricsserver.Options{BindAddress: *metricsAddress, SecureServing: true, FilterProvider: filters.WithAuthenticationAndAuthorization},
		HealthProbeBindAddress:        *probeAddress,
		PprofBindAddress:              *pprofAddress,
		LeaderElection:                *leaderElect,
		LeaderElectionID:              "kudu-operator.kuduoperator.io",
		LeaderElectionNamespace:       *leaseNamespace,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return err
	}
	ctx := ctrl.SetupSignalHandler()
	if err := errors.Join(controller.Add(ctx, manager, options), manager.AddHealthzCheck("ping", healthz.Ping), manager.AddReadyzCheck("ping", healthz.Ping)); err != nil {
		return err
	}
	ctrl.Log.Info("Starting", "version", version)
	return manager.Start(ctx)
}

func loadWatch() (release.Watch, error) {
	if *watchesFile == "" {
		return release.ParseWatches(builtInWatches, "")
	}
	text, err := os.ReadFile(*watchesFile)
	if err != nil {
		return release.Watch{}, err
	}
	return release.ParseWatches(text, filepath.Dir(*watchesFile))
}
