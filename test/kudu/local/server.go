package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"kuduoperator.io/kudu-operator/internal/kudu"
)

const (
	masterRole, tserverRole = "master", "tserver"
	rpcPort, webPort        = "7050", "8050"
)

// Server is one master or tserver. Its UUID is known once it has started.
type Server struct {
	kudu.Server
	cluster         *Cluster
	role, host, dir string
	process         *exec.Cmd
}

func (s *Server) infoFile() string { return filepath.Join(s.dir, "info.json") }

func (s *Server) logFile() string { return s.dir + ".log" }

func (s *Server) flags() []string {
	flags := []string{
		"--fs_wal_dir=" + filepath.Join(s.dir, "disk"),
		"--rpc_bind_addresses=" + s.Address,
		"--webserver_interface=" + s.host,
		"--webserver_port=" + webPort,
		"--server_dump_info_path=" + s.infoFile(),
		"--logtostderr", "--log_dir=" + s.dir, "--enable_minidumps=false", "--metrics_log_interval_ms=0",
		"--unlock_unsafe_flags", "--time_source=system_unsync",
		// Left at auto, this asks the cloud metadata address.
		"--unlock_experimental_flags", "--wall_clock_jump_detection=disabled",
	}
	if s.role == masterRole {
		return append(append(flags, "--master_addresses="+s.cluster.MasterList()), s.cluster.MasterFlags...)
	}
	return append(append(flags, "--tserver_master_addrs="+s.cluster.MasterList()), s.cluster.TServerFlags...)
}

// Start starts the server and waits until it takes calls.
func (s *Server) Start(ctx context.Context) error {
	if err := s.launch(); err != nil {
		return err
	}
	return s.awaitUUID(ctx)
}

func (s *Server) launch() error {
	if s.process != nil {
		return nil
	}
	if err := errors.Join(os.MkdirAll(s.dir, 0o700), os.RemoveAll(s.infoFile())); err != nil {
		return err
	}
	log, err := os.Create(s.logFile())
	if err != nil {
		return err
	}
	process := s.cluster.command(context.Background(), "kudu-"+s.role, s.flags()...)
	process.Stderr = log
	if err = process.Start(); err == nil {
		s.process = process
	}
	return errors.Join(err, log.Close())
}

func (s *Server) awaitUUID(ctx context.Context) error {
	var info struct {
		Instance struct {
			UUID string `json:"permanent_uuid"`
		} `json:"node_instance"`
	}
	err := Await(ctx, func() error {
		text, err := os.ReadFile(s.infoFile())
		if err != nil {
			return err
		}
		return json.Unmarshal(text, &info)
	})
	if errors.Is(err, fs.ErrNotExist) {
		log := s.Log()
		return fmt.Errorf("%s %s did not start:\n%s", s.role, s.Address, log[max(0, len(log)-2000):])
	}
	s.UUID = info.Instance.UUID
	return err
}

// Log returns what the server has logged since it last started.
func (s *Server) Log() string {
	log, _ := os.ReadFile(s.logFile())
	return string(log)
}

// Kill ends the server, frozen or not, and waits until it is gone.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
		s.process = nil
	}
}

// Wipe kills the server and empties its disk.
func (s *Server) Wipe() error {
	s.Kill()
	return os.RemoveAll(s.dir)
}

// Freeze leaves the server's connections open and silent, as a lost node does.
func (s *Server) Freeze() error {
	if err := s.process.Process.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	_, err := syscall.Wait4(s.process.Process.Pid, nil, syscall.WUNTRACED, nil)
	return err
}

// Thaw ends Freeze.
func (s *Server) Thaw() error { return s.process.Process.Signal(syscall.SIGCONT) }
