package release

import (
	"errors"
	"fmt"
	"sync"

	helmclient "github.com/operator-framework/helm-operator-plugins/pkg/client"
	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
)

// ErrForeign says that the release with the KuduCluster's name was not made by the operator.
var ErrForeign = errors.New("a Helm release of that name exists, and the operator did not make it")

// The label is on the release's records. It names no UID, so that a cluster restored from a backup finds its release.
const ownerLabel = "kuduoperator.io/managed"

func ownerLabels() map[string]string {
	return map[string]string{ownerLabel: "true"}
}

// actions is the library's Helm client, kept off other people's releases and out of dead ends.
type actions struct {
	helmclient.ActionInterface
	run         *libraryRun
	preflight   func(current, next string) error
	checkValues func(map[string]any) error
	current     *release.Release
	// next is the manifest of the library's dry run.
	next string
}

func (a *actions) Get(name string, _ ...helmclient.GetOption) (*release.Release, error) {
	current, err := a.Config().Releases.Last(name)
	if err != nil {
		return nil, err
	}
	if current.Labels[ownerLabel] != "true" {
		a.run.cause = ErrForeign
		return nil, ErrForeign
	}
	// Passes of one cluster never overlap, so an unfinished operation is one that
	// died. Helm would refuse every upgrade after it, but accepts one after a failure.
	if state := current.Info.Status; state.IsPending() || state == release.StatusUninstalling || state == release.StatusUninstalled {
		current.SetStatus(release.StatusFailed, fmt.Sprintf("Interrupted while %s", state))
		if err := a.Config().Releases.Update(current); err != nil {
			return nil, err
		}
	}
	if current.Info.Status == release.StatusFailed {
		if err := carryOver(a.Config().Releases, current); err != nil {
			return nil, err
		}
	}
	a.current = current
	return current, a.forgetUnserved()
}

func (a *actions) Install(name, namespace string, chart *chart.Chart, values map[string]any, options ...helmclient.InstallOption) (*release.Release, error) {
	if a.run.cause = a.checkValues(values); a.run.cause != nil {
		return nil, a.run.cause
	}
	defer a.run.beginRender()()
	return a.ActionInterface.Install(name, namespace, chart, values, options...)
}

func (a *actions) Upgrade(name, namespace string, chart *chart.Chart, values map[string]any, options ...helmclient.UpgradeOption) (*release.Release, error) {
	var settings action.Upgrade
	for _, option := range options {
		if err := option(&settings); err != nil {
			return nil, err
		}
	}
	// The library makes a dry run before every upgrade.
	if settings.DryRun {
		a.run.cause = a.checkValues(values)
	} else {
		a.run.cause = a.preflight(a.current.Manifest, a.next)
	}
	if a.run.cause != nil {
		return nil, a.run.cause
	}
	defer a.run.beginRender()()
	upgraded, err := a.ActionInterface.Upgrade(name, namespace, chart, values, options...)
	if err == nil {
		a.next = upgraded.Manifest
	}
	return upgraded, err
}

// A render holds several MiB and waits for nothing, so more of them at once would only raise the peak of memory.
var renders = make(chan struct{}, 2)

// beginRender waits for a turn. The post-renderer ends it, or the returned function if Helm never gets that far.
func (run *libraryRun) beginRender() (end func()) {
	renders <- struct{}{}
	run.endRender = sync.OnceFunc(func() { <-renders })
	return run.endRender
}

func (a *actions) Uninstall(name string, options ...helmclient.UninstallOption) (*release.UninstallReleaseResponse, error) {
	// The library ignores Get's error here. "Not found" makes it drop the finalizer and touch nothing.
	if _, err := a.Get(name); errors.Is(err, ErrForeign) {
		a.run.cleanUp = nil
		return nil, driver.ErrReleaseNotFound
	} else if err != nil {
		return nil, err
	}
	return a.ActionInterface.Uninstall(name, options...)
}
