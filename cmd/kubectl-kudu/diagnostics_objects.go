package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/observe"
	"kuduoperator.io/kudu-operator/internal/postrender"
)

// partTimeout keeps a dead node or a cluster without a leader from holding the report up.
const partTimeout = 20 * time.Second

// collector gathers a report. A part that fails is noted, and costs no other.
type collector struct {
	*session
	cluster  *v1alpha1.KuduCluster
	logLines int64
	parts    errgroup.Group

	mu       sync.Mutex
	objects  map[string]any
	texts    map[string]string
	problems []string
	// names are those of the objects so far, for finding their events.
	names []string
}

func (c *collector) collect(ctx context.Context) map[string]string {
	c.parts.SetLimit(16)
	c.part(ctx, "ksck", c.addKsck)
	c.part(ctx, "the release", c.addRelease)
	c.part(ctx, "versions", c.addVersions)
	for _, kind := range []string{kindCluster, kindOperation, "KuduBackup", "KuduRestore"} {
		c.part(ctx, kind, func(ctx context.Context) error { return c.addOurs(ctx, kind) })
	}
	for _, kind := range observe.Watched() {
		c.part(ctx, fmt.Sprintf("%T", kind), func(ctx context.Context) error { return c.addOwned(ctx, kind) })
	}
	c.addLogs(ctx)
	_ = c.parts.Wait()
	c.part(ctx, "events", c.addEvents)
	_ = c.parts.Wait()

	redactor := newRedactor()
	for name, object := range c.objects {
		c.texts[name] = redactor.document(object)
	}
	for name := range redactor.secretNames {
		secret, err := c.clientset.CoreV1().Secrets(c.namespace).Get(ctx, name, metav1.GetOptions{})
		if client.IgnoreNotFound(err) != nil {
			c.problems = append(c.problems, fmt.Sprintf("The logs were not searched for the content of Secret %s: %v", name, err))
		} else if err == nil {
			redactor.learnSecret(secret.Data)
		}
	}
	if slices.Sort(c.problems); len(c.problems) > 0 {
		c.texts["problems.txt"] = strings.Join(c.problems, "\n") + "\n"
	}
	scrub := redactor.scrubber()
	for name, text := range c.texts {
		c.texts[name] = scrub(text)
	}
	return c.texts
}

func (c *collector) part(ctx context.Context, what string, add func(context.Context) error) {
	c.parts.Go(func() error {
		ctx, cancel := context.WithTimeout(ctx, partTimeout)
		defer cancel()
		if err := add(ctx); err != nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.problems = append(c.problems, what+": "+err.Error())
		}
		return nil
	})
}

func (c *collector) keepObject(name string, object any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.objects[name] = object
}

func (c *collector) addList(ctx context.Context, list *unstructured.UnstructuredList, belongs func(*unstructured.Unstructured) bool, options ...client.ListOption) error {
	err := c.client.List(ctx, list, options...)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, item := range list.Items {
		if belongs(&item) {
			c.objects[fmt.Sprintf("objects/%s/%s.json", strings.ToLower(item.GetKind()), item.GetName())] = item.Object
			c.names = append(c.names, item.GetKind()+"/"+item.GetName())
		}
	}
	return err
}

func (c *collector) addOurs(ctx context.Context, kind string) error {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind + "List"))
	return c.addList(ctx, list, func(item *unstructured.Unstructured) bool {
		of, _, _ := unstructured.NestedString(item.Object, "spec", "cluster")
		return cmp.Or(of, item.GetName()) == c.cluster.Name
	})
}

func (c *collector) addOwned(ctx context.Context, typed client.Object) error {
	kind, err := c.client.GroupVersionKindFor(typed)
	if err != nil {
		return err
	}
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return c.addList(ctx, list, func(*unstructured.Unstructured) bool { return true }, c.labels())
}

func (c *collector) labels() client.MatchingLabels {
	return client.MatchingLabels{cluster.LabelName: cluster.AppName, cluster.LabelInstance: c.cluster.Name}
}

// addEvents also keeps those of servers whose pods are gone.
func (c *collector) addEvents(ctx context.Context) error {
	var events corev1.EventList
	if err := c.client.List(ctx, &events); err != nil {
		return err
	}
	when := func(e corev1.Event) time.Time { return cmp.Or(e.LastTimestamp.Time, e.EventTime.Time) }
	slices.SortStableFunc(events.Items, func(a, b corev1.Event) int { return when(a).Compare(when(b)) })
	var text strings.Builder
	for _, event := range events.Items {
		name := event.InvolvedObject.Kind + "/" + event.InvolvedObject.Name
		if slices.Contains(c.names, name) || strings.HasPrefix(name, "Pod/"+c.cluster.Name+"-master-") || strings.HasPrefix(name, "Pod/"+c.cluster.Name+"-tserver-") {
			fmt.Fprintln(&text, when(event).UTC().Format(time.RFC3339), event.Type, name, event.Reason+":", event.Message)
		}
	}
	c.keepText("events.txt", text.String())
	return nil
}

// addRelease decodes Helm's records, so that what is in them can be redacted.
func (c *collector) addRelease(context.Context) error {
	releases, err := driver.NewSecrets(c.clientset.CoreV1().Secrets(c.namespace)).Query(map[string]string{"owner": "helm", "name": c.cluster.Name})
	if err != nil {
		return err
	}
	slices.SortFunc(releases, func(a, b *helmrelease.Release) int { return a.Version - b.Version })
	var history strings.Builder
	for _, r := range releases {
		fmt.Fprintln(&history, r.Version, r.Info.LastDeployed.UTC().Format(time.RFC3339), r.Info.Status, r.Chart.Name()+"-"+r.Chart.Metadata.Version, r.Info.Description)
	}
	c.keepText("release/history.txt", history.String())
	if len(releases) == 0 || releases[len(releases)-1].Chart.Name() != cluster.AppName {
		return fmt.Errorf("release %s is not one of the chart kudu", c.cluster.Name)
	}
	last := releases[len(releases)-1]
	c.keepObject("release/values.json", last.Config)
	objects, err := postrender.Parse(strings.NewReader(last.Manifest))
	var items []any
	for _, object := range objects {
		items = append(items, object.Object)
	}
	c.keepObject("release/manifest.json", items)
	return err
}
