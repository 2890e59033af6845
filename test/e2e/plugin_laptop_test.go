//go:build e2e && full

package e2e

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/url"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
	"sigs.k8s.io/controller-runtime/pkg/client/config"

	"kuduoperator.io/kudu-operator/test/harness"
)

// onLaptop calls work on a thread whose network has nothing but a relay to the API server. Programs that it starts inherit that.
func onLaptop(t *testing.T, work func(t *testing.T)) {
	access, err := config.GetConfig()
	require.NoError(t, err)
	server, err := url.Parse(access.Host)
	require.NoError(t, err)
	t.Run("on a laptop", func(t *testing.T) {
		// It is never unlocked, so the thread ends with this goroutine.
		runtime.LockOSThread()
		require.NoError(t, unix.Unshare(unix.CLONE_NEWNET))
		harness.Run(t, "ip", "link", "set", "lo", "up")
		harness.Run(t, "ip", "address", "add", server.Hostname()+"/32", "dev", "lo")
		require.Empty(t, harness.Run(t, "ip", "route"))
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp4", server.Host)
		require.NoError(t, err)
		defer listener.Close()
		go func() {
			for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
				go relay(near, server.Host)
			}
		}()
		work(t)
	})
}

// browse connects from the calling thread, which an http.Client would not.
func browse(t *testing.T, address string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	connection, err := net.Dial("tcp4", request.Host)
	require.NoError(t, err)
	defer connection.Close()
	require.NoError(t, request.Write(connection))
	response, err := http.ReadResponse(bufio.NewReader(connection), request)
	require.NoError(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(page)
}

func relay(near net.Conn, address string) {
	defer near.Close()
	far, err := net.Dial("tcp4", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(far, near)
		_ = far.Close()
	}()
	_, _ = io.Copy(near, far)
}
