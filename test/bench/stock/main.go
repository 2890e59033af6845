// Command stock is the benchmark's rival: helm-operator-plugins on Kudu's chart, set up as its own tutorial does.
package main

import (
	"flag"
	"log"
	"runtime"

	helmclient "github.com/operator-framework/helm-operator-plugins/pkg/client"
	"github.com/operator-framework/helm-operator-plugins/pkg/reconciler"
	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart/loader"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

var (
	chartFolder = flag.String("chart", "helm-charts/kudu", "The chart's folder.")
	openAPI     = flag.Bool("openapi-validation", true, "Let Helm download and parse the OpenAPI documents, as it does by default.")
)

func main() {
	flag.Parse()
	ctrl.SetLogger(zap.New())
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	chart, err := loader.Load(*chartFolder)
	if err != nil {
		return err
	}
	// So it renders what the operator renders, and no hook whose Job would never end without a kubelet.
	chart.Values["operator"] = map[string]any{"managed": true}
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{Metrics: metricsserver.Options{BindAddress: "0"}})
	if err != nil {
		return err
	}
	options := []reconciler.Option{
		reconciler.WithChart(*chart),
		reconciler.WithGroupVersionKind(v1alpha1.GroupVersion.WithKind("KuduCluster")),
		// The default of the library's own helm-operator command.
		reconciler.WithMaxConcurrentReconciles(runtime.NumCPU()),
	}
	if !*openAPI {
		getter, err := withoutOpenAPI(manager)
		if err != nil {
			return err
		}
		options = append(options, reconciler.WithActionClientGetter(getter))
	}
	stock, err := reconciler.New(options...)
	if err != nil {
		return err
	}
	if err := stock.SetupWithManager(manager); err != nil {
		return err
	}
	return manager.Start(ctrl.SetupSignalHandler())
}

func withoutOpenAPI(manager ctrl.Manager) (helmclient.ActionClientGetter, error) {
	configs, err := helmclient.NewActionConfigGetter(manager.GetConfig(), manager.GetRESTMapper())
	if err != nil {
		return nil, err
	}
	return helmclient.NewActionClientGetter(configs,
		helmclient.AppendInstallOptions(func(install *action.Install) error {
			install.DisableOpenAPIValidation = true
			return nil
		}),
		helmclient.AppendUpgradeOptions(func(upgrade *action.Upgrade) error {
			upgrade.DisableOpenAPIValidation = true
			return nil
		}),
	)
}
