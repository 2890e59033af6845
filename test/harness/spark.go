package harness

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Tool returns the path of something in the cache of hack/'s downloads.
func Tool(name string) string { return filepath.Join(os.Getenv("KUDU_HOME"), "..", "..", name) }

// listenForPods opens a free port on an address that pods reach.
func listenForPods(t *testing.T) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp4", "sandbox:0")
	require.NoError(t, err)
	return listener
}

func freePort(t *testing.T) (host, port string) {
	t.Helper()
	listener := listenForPods(t)
	defer listener.Close()
	address := listener.Addr().(*net.TCPAddr)
	return address.IP.String(), strconv.Itoa(address.Port)
}

// Serve runs a program until the test ends, and shows the end of its output if the test has failed.
func Serve(t *testing.T, program string, args ...string) {
	t.Helper()
	var output strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), &output, &output
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		if err := cmd.Wait(); t.Failed() {
			t.Logf("%s (%v):\n%s", program, err, lastLines(strings.Split(output.String(), "\n"), 15))
		}
	})
}

// SparkJars serves Apache's backup jar and those for S3 to pods, and returns their URLs in that order.
// It skips the test if there is no backup jar.
func SparkJars(t *testing.T) []string {
	t.Helper()
	jar := os.Getenv("KUDU_BACKUP_JAR")
	if jar == "" {
		t.Skip("set KUDU_BACKUP_JAR to the absolute path of Apache's kudu-backup3_2.12 jar")
	}
	require.FileExists(t, jar)
	forS3, err := filepath.Glob(Tool("spark/jars/*.jar"))
	require.NoError(t, err)
	require.NotEmpty(t, forS3, "make test-e2e-full fetches them")
	listener, routes := listenForPods(t), http.NewServeMux()
	var urls []string
	for _, file := range append([]string{jar}, forS3...) {
		routes.HandleFunc("/"+filepath.Base(file), func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, file) })
		urls = append(urls, fmt.Sprintf("http://%s/%s", listener.Addr(), filepath.Base(file)))
	}
	server := &http.Server{Handler: routes}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return urls
}

// StartS3 runs SeaweedFS with one bucket and one pair of keys, and returns its endpoint.
func StartS3(t *testing.T, bucket, accessKey, secretKey string) string {
	t.Helper()
	identities := filepath.Join(t.TempDir(), "s3.json")
	require.NoError(t, os.WriteFile(identities, fmt.Appendf(nil,
		`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Read", "Write", "List"]}]}`, accessKey, secretKey), 0o600))
	args := []string{"server", "-s3", "-s3.config=" + identities, "-s3.port.iceberg=0", "-dir=.", "-master.volumeSizeLimitMB=16", "-volume.max=100"}
	urls := map[string]string{}
	for _, service := range []string{"master", "volume", "filer", "s3"} {
		host, port := freePort(t)
		_, grpcPort := freePort(t)
		args = append(args, "-ip="+host, "-"+service+".port="+port, "-"+service+".port.grpc="+grpcPort)
		urls[service] = "http://" + net.JoinHostPort(host, port)
	}
	Serve(t, Tool("seaweedfs/bin/weed"), args...)
	Eventually(t, "the bucket", func() error {
		response, err := http.Post(urls["filer"]+"/buckets/"+bucket+"/", "", nil)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusCreated {
			return fmt.Errorf("the filer says %s", response.Status)
		}
		return nil
	})
	return urls["s3"]
}
