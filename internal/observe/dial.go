package observe

import (
	"context"
	"io"
	"net"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
)

// PodAddress says where a pod is. Up is there so that a change of it is news to a watcher.
type PodAddress struct {
	Namespace, Name, IP string
	Up                  bool
}

// PodDialer opens a stream to a port of a pod.
type PodDialer func(ctx context.Context, pod PodAddress, port string) (net.Conn, error)

// DialDirectly is the PodDialer for an operator inside the cluster.
func DialDirectly(ctx context.Context, pod PodAddress, port string) (net.Conn, error) {
	return (&net.Dialer{}).DialContext(ctx, "tcp", net.JoinHostPort(pod.IP, port))
}

// DialThroughAPIServer returns the PodDialer for an operator outside the cluster.
func DialThroughAPIServer(config *rest.Config) (PodDialer, error) {
	clientset, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, pod PodAddress, port string) (net.Conn, error) {
		// An upgrader serves one connection.
		transport, upgrader, err := spdy.RoundTripperFor(config)
		if err != nil {
			return nil, err
		}
		url := clientset.CoreV1().RESTClient().Post().Resource("pods").Namespace(pod.Namespace).Name(pod.Name).SubResource("portforward").URL()
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, url.String(), nil)
		if err != nil {
			return nil, err
		}
		connection, _, err := spdy.Negotiate(upgrader, &http.Client{Transport: transport}, request, portforward.PortForwardProtocolV1Name)
		if err != nil {
			return nil, err
		}
		near, far := net.Pipe()
		go func() {
			defer func() { _, _ = far.Close(), connection.Close() }()
			// The kubelet waits for a pair of streams. A failure also ends the second, which is all that we need to know.
			var stream io.ReadWriter
			for _, kind := range []string{corev1.StreamTypeError, corev1.StreamTypeData} {
				headers := http.Header{}
				headers.Set(corev1.StreamType, kind)
				headers.Set(corev1.PortHeader, port)
				headers.Set(corev1.PortForwardRequestIDHeader, "0")
				if stream, err = connection.CreateStream(headers); err != nil {
					return
				}
				if kind == corev1.StreamTypeError {
					go relay(io.Discard, stream, far)
				}
			}
			go relay(far, stream, far)
			relay(stream, far, far)
		}()
		return near, nil
	}, nil
}

// relay copies until either side ends, and then closes the pipe, which ends the other relays.
func relay(to io.Writer, from io.Reader, pipe io.Closer) {
	_, _ = io.Copy(to, from)
	_ = pipe.Close()
}
