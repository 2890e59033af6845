package helmcharts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// server runs the rendered scripts of one pod on temporary directories, to test what
// they decide. Its kudu, getent and sleep are scripts that a test may replace, as are
// "web ADDRESS PATH" and "tserver ADDRESS", which answer for other servers.
type server struct {
	t          *testing.T
	root, role string
	pod        string
}

const recordingKudu = `case $1 in
pbc) cat "$3" ;;
remote_replica) tserver "$3" ;;
*) printf '%s\n' "$@" >"$ROOT/arguments" ;;
esac`

func newServer(t *testing.T, pod, values string) *server {
	t.Helper()
	s := &server{t: t, root: t.TempDir(), role: strings.Split(pod, "-")[1], pod: pod}
	for name, text := range render(t, values).config() {
		s.write("config/"+name, strings.ReplaceAll(text, "/var/lib/kudu", s.root))
	}
	s.create("scratch/", "data-0/lost+found/", "data-1/", "wal/")
	s.program("kudu", recordingKudu)
	s.program("timeout", `if [[ $2 == bash ]]; then exec web "$6" "$7"; fi; exec "${@:2}"`)
	s.program("web", "exit 1")
	s.program("tserver", "")
	s.program("getent", "")
	s.program("sleep", "")
	return s
}

func (s *server) path(name string) string { return filepath.Join(s.root, name) }

func (s *server) write(name, text string) {
	s.t.Helper()
	require.NoError(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	require.NoError(s.t, os.WriteFile(s.path(name), []byte(text), 0o700))
}

func (s *server) read(name string) string {
	s.t.Helper()
	text, err := os.ReadFile(s.path(name))
	require.NoError(s.t, err)
	return string(text)
}

// create makes empty files, and directories for the names that end in a slash.
func (s *server) create(names ...string) {
	s.t.Helper()
	for _, name := range names {
		if strings.HasSuffix(name, "/") {
			require.NoError(s.t, os.MkdirAll(s.path(name), 0o700))
		} else {
			s.write(name, "")
		}
	}
}

func (s *server) remove(name string) {
	s.t.Helper()
	require.NoError(s.t, os.RemoveAll(s.path(name)))
}

func (s *server) program(name, body string) { s.write("bin/"+name, "#!/usr/bin/env bash\n"+body+"\n") }

func (s *server) script(name string, arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), "bash", append([]string{s.path("config/" + name)}, arguments...)...)
	cmd.Env = []string{
		"PATH=" + s.path("bin") + ":" + os.Getenv("PATH"), "ROOT=" + s.root,
		"POD_NAME=" + s.pod, "KUDU_HOST=" + s.pod + ".db.svc.cluster.local", "KUDU_MEMORY_BYTES=2147483648",
	}
	return cmd
}

func (s *server) container() *exec.Cmd {
	s.remove("arguments")
	return s.script("start.sh", s.role, s.path("termination"), s.path("scratch"))
}

// start runs the container and returns Kudu's arguments.
func (s *server) start() []string {
	s.t.Helper()
	output, err := s.container().CombinedOutput()
	require.NoError(s.t, err, string(output))
	return strings.Split(s.read("arguments"), "\n")
}

// fail runs a container that must fail, and returns its termination message.
func (s *server) fail() string {
	s.t.Helper()
	output, err := s.container().CombinedOutput()
	require.Error(s.t, err, string(output))
	return s.read("termination")
}

func (s *server) requireRefusal(prefix string) {
	s.t.Helper()
	require.Regexp(s.t, "^"+prefix, s.fail())
	require.NoFileExists(s.t, s.path("arguments"))
	require.Empty(s.t, s.setAside(""))
}

// setAside finds a path below the directories that were moved aside.
func (s *server) setAside(below string) []string {
	s.t.Helper()
	paths, err := filepath.Glob(s.path("*/*.set-aside-*/" + below))
	require.NoError(s.t, err)
	return paths
}
