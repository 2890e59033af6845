package observe

import (
	"cmp"
	"net/netip"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"kuduoperator.io/kudu-operator/internal/cluster"
)

// readOutside returns the Services for outside clients by pod name. Those of an earlier external.type say nothing.
func readOutside(s *cluster.Snapshot, services []corev1.Service, pods []corev1.Pod) map[string]cluster.Outside {
	if !s.Spec.External.Enabled() {
		return nil
	}
	podsByName := map[string]*corev1.Pod{}
	for i := range pods {
		podsByName[pods[i].Name] = &pods[i]
	}
	found := map[string]cluster.Outside{}
	for _, service := range services {
		podName, isOutside := strings.CutSuffix(service.Name, cluster.OutsideSuffix)
		name, isServer := parseServerName(podName)
		if isOutside && isServer && string(service.Spec.Type) == string(s.Spec.External.Type) && len(service.Spec.Ports) > 0 {
			found[podName] = readOutsideService(&service, cmp.Or(podsByName[podName], &corev1.Pod{}), name.group)
		}
	}
	return found
}

func readOutsideService(service *corev1.Service, pod *corev1.Pod, group cluster.GroupID) cluster.Outside {
	port := service.Spec.Ports[0]
	read := cluster.Outside{
		Created: service.CreationTimestamp.Time,
		Address: service.Annotations[cluster.ServiceAdvertised],
		Port:    port.TargetPort.IntValue(),
		Noted:   pod.Annotations[cluster.PodOutside],
	}
	if service.Spec.Type == corev1.ServiceTypeLoadBalancer {
		read.Assigned.Host = balancerHost(service.Status.LoadBalancer.Ingress)
		return read
	}
	read.Assigned.NodePort = int(port.NodePort)
	node := cmp.Or(pod.Status.HostIP, service.Annotations[cluster.ServiceLastNode])
	if strings.HasPrefix(read.Address, ":") {
		read.Address = node + read.Address
	}
	// Only the masters' nodes are listed for clients. A tserver that moves needs no new release.
	if group == cluster.MasterGroup {
		read.Assigned.Host = node
	}
	return read
}

// balancerHost takes the least of several addresses, so that a change of their order restarts nothing.
func balancerHost(ingresses []corev1.LoadBalancerIngress) string {
	least := ""
	for _, ingress := range ingresses {
		host := ingress.Hostname
		if ip, err := netip.ParseAddr(ingress.IP); host == "" && err == nil && ip.Is4() {
			host = ingress.IP
		}
		if host != "" && (least == "" || host < least) {
			least = host
		}
	}
	return least
}
