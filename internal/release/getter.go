package release

import (
	"context"
	"fmt"
	"time"

	helmclient "github.com/operator-framework/helm-operator-plugins/pkg/client"
	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/kube"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/discovery"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const capabilitiesLifetime = 10 * time.Minute

// actionGetter makes the Helm client for one run of the library.
type actionGetter struct {
	configs   helmclient.ActionConfigGetter
	client    client.Client
	reader    client.Reader
	discovery discovery.DiscoveryInterface
	// Left to itself, Helm would run discovery again for every render.
	capabilities *cache.Expiring
	checkValues  func(map[string]any) error
}

func newActionGetter(mgr ctrl.Manager, checkValues func(map[string]any) error) (*actionGetter, error) {
	// Records that the KuduCluster owned could be collected before the uninstall.
	storage := helmclient.DefaultSecretsStorageDriver(helmclient.SecretsStorageDriverOpts{DisableOwnerRefInjection: true})
	configs, err := helmclient.NewActionConfigGetter(mgr.GetConfig(), mgr.GetRESTMapper(), helmclient.StorageDriverMapper(storage))
	if err != nil {
		return nil, err
	}
	discoveryClient, err := discovery.NewDiscoveryClientForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	return &actionGetter{configs, mgr.GetClient(), mgr.GetAPIReader(), discoveryClient, cache.NewExpiring(), checkValues}, err
}

func (g *actionGetter) actionsFor(ctx context.Context, object client.Object) (helmclient.ActionInterface, error) {
	objects := &kubeClient{run: runOf(ctx)}
	objects.run.discovery = g.discovery
	getter, err := helmclient.NewActionClientGetter(g.configs,
		// A rollback would force old counts and images back with no drain, and uninstall a failed adoption.
		helmclient.WithFailureRollbacks(false),
		// OpenAPI validation takes most of a pass's CPU, and the API server validates anyway.
		helmclient.AppendInstallOptions(helmclient.WithInstallPostRenderer(objects), func(install *action.Install) error {
			install.DisableOpenAPIValidation, install.DisableHooks, install.Labels = true, true, ownerLabels()
			return nil
		}),
		helmclient.AppendUpgradeOptions(helmclient.WithUpgradePostRenderer(objects), func(upgrade *action.Upgrade) error {
			upgrade.DisableOpenAPIValidation, upgrade.DisableHooks = true, true
			return nil
		}),
		helmclient.AppendUninstallOptions(func(uninstall *action.Uninstall) error {
			uninstall.DisableHooks = true
			return nil
		}),
	)
	if err != nil {
		return nil, err
	}
	helm, err := getter.ActionClientFor(ctx, object)
	if err != nil {
		return nil, err
	}
	config := helm.Config()
	objects.Client, config.KubeClient = config.KubeClient.(*kube.Client), objects
	config.Releases.Driver = &records{config.Releases.Driver, g.client, map[string]answer{}}
	if config.Capabilities, err = g.sharedCapabilities(); err != nil {
		return nil, fmt.Errorf("asking Kubernetes for its version and APIs: %w", err)
	}
	return &actions{ActionInterface: helm, run: objects.run, preflight: g.preflight(ctx), checkValues: g.checkValues}, nil
}

func (g *actionGetter) sharedCapabilities() (*chartutil.Capabilities, error) {
	if cached, ok := g.capabilities.Get(struct{}{}); ok {
		return cached.(*chartutil.Capabilities), nil
	}
	version, err := g.discovery.ServerVersion()
	if err != nil {
		return nil, err
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion = chartutil.KubeVersion{Version: version.GitVersion, Major: version.Major, Minor: version.Minor}
	if capabilities.APIVersions, err = action.GetVersionSet(g.discovery); err != nil {
		return nil, err
	}
	g.capabilities.Set(struct{}{}, capabilities, capabilitiesLifetime)
	return capabilities, nil
}
