package hook

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/internal/cluster"
	"kuduoperator.io/kudu-operator/internal/plan"
)

// apiServer answers every request with one status.
type apiServer struct {
	code       int
	retryAfter string
	requests   int
}

func (s *apiServer) RoundTrip(*http.Request) (*http.Response, error) {
	s.requests++
	response := httptest.NewRecorder()
	response.Header().Set("Retry-After", s.retryAfter)
	response.WriteHeader(s.code)
	return response.Result(), nil
}

// evictFrom returns whether the failed eviction outdated the last reading.
func evictFrom(t *testing.T, server *apiServer) (acted bool) {
	synctest.Test(t, func(t *testing.T) {
		mapper := meta.NewDefaultRESTMapper(nil)
		mapper.Add(corev1.SchemeGroupVersion.WithKind("Pod"), meta.RESTScopeNamespace)
		api, err := client.New(&rest.Config{Transport: server}, client.Options{Mapper: mapper})
		require.NoError(t, err)
		h := &Hook{Namespace: "db", Kubernetes: api, Acted: func() { acted = true }}
		evict := plan.EvictPod{Server: cluster.Server{Name: "demo-tserver-0", Pod: &cluster.Pod{UID: "uid"}}}
		require.Error(t, h.Run(t.Context(), plan.Task{Actions: []plan.Action{evict}}))
	})
	return acted
}

func TestAnEvictionIsNeverRepeatedWithoutANewDecision(t *testing.T) {
	server := &apiServer{code: http.StatusTooManyRequests, retryAfter: "10"}
	evictFrom(t, server)
	require.Equal(t, 1, server.requests)
}

func TestAnEvictionThatMayHaveGoneThroughOutdatesTheReading(t *testing.T) {
	require.True(t, evictFrom(t, &apiServer{code: http.StatusGatewayTimeout}))
	require.False(t, evictFrom(t, &apiServer{code: http.StatusTooManyRequests}))
}
