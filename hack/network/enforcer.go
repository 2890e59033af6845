// Command enforce-policies enforces the NetworkPolicies of one namespace in the sandbox, with kube-router's controller,
// until its standard input ends.
//
// kube-router itself guards every pod of one node, and the sandbox's nodes share one firewall that only a
// single copy can manage. So its controller is shown that namespace's pods, and no others, as node1's.
package main

import (
	"io"
	"log"
	"os"
	"sync"

	"github.com/cloudnativelabs/kube-router/v2/pkg/controllers/netpol"
	"github.com/cloudnativelabs/kube-router/v2/pkg/healthcheck"
	"github.com/cloudnativelabs/kube-router/v2/pkg/options"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	// The tests install this module's CRDs, and the import keeps it pinned.
	_ "sigs.k8s.io/gateway-api/pkg/consts"
)

const node, nodeAddress, serviceNetwork = "node1", "100.64.0.1", "100.112.0.0/16"

func main() {
	if len(os.Args) != 2 || os.Getenv("KUDU_SANDBOX") == "" {
		log.Fatal("usage, inside the sandbox only: enforce-policies NAMESPACE")
	}
	access, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	runtime.Must(err)
	kube := kubernetes.NewForConfigOrDie(access)
	factory := informers.NewSharedInformerFactoryWithOptions(kube, 0, informers.WithTransform(guardOnly(os.Args[1])))
	pods, namespaces := factory.Core().V1().Pods().Informer(), factory.Core().V1().Namespaces().Informer()
	policies := factory.Networking().V1().NetworkPolicies().Informer()
	stop := make(chan struct{})
	factory.Start(stop)
	factory.WaitForCacheSync(stop)

	config := options.NewKubeRouterConfig()
	config.EnableIPv4, config.HostnameOverride, config.ClusterIPCIDRs = true, node, []string{serviceNetwork}
	iptables, ipsets, err := netpol.NewIPTablesHandlers(config)
	runtime.Must(err)
	newController := func() *netpol.NetworkPolicyController {
		controller, err := netpol.NewNetworkPolicyController(kube, config, pods, policies, namespaces, &sync.Mutex{}, iptables, ipsets)
		runtime.Must(err)
		return controller
	}
	controller := newController()
	for informer, handler := range map[cache.SharedIndexInformer]cache.ResourceEventHandler{
		pods: controller.PodEventHandler, namespaces: controller.NamespaceEventHandler, policies: controller.NetworkPolicyEventHandler,
	} {
		_, err := informer.AddEventHandler(handler)
		runtime.Must(err)
	}

	heartbeats := make(chan *healthcheck.ControllerHeartbeat)
	go func() {
		for range heartbeats {
		}
	}()
	var running sync.WaitGroup
	running.Add(1)
	go controller.Run(heartbeats, stop, &running)
	_, _ = io.Copy(io.Discard, os.Stdin)
	close(stop)
	running.Wait()
	// One that has run would write its last rules back.
	newController().Cleanup()
}

func guardOnly(namespace string) func(any) (any, error) {
	return func(object any) (any, error) {
		if pod, ok := object.(*corev1.Pod); ok && pod.Namespace == namespace {
			pod.Status.HostIP = nodeAddress
		} else if ok {
			pod.Status.HostIP = ""
		}
		return object, nil
	}
}
