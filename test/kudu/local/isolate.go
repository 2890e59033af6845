// Package local runs Kudu clusters as plain processes in a private network, for tests and benchmarks.
package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// Isolate runs main in a copy of this program that has no network but its own
// loopback, and exits with the result. No server or temporary file outlives that copy.
func Isolate(main func() int) {
	run := runIsolatedCopy
	// The copy is the first process of its PID namespace, and so is a container's entry point.
	if os.Getpid() == 1 && os.Getenv(isolatedVariable) != "" {
		run = func() (int, error) {
			if err := prepareNetwork(); err != nil {
				return 0, err
			}
			return main(), nil
		}
	}
	code, err := run()
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot set up a private network (user namespaces must be allowed):", err)
		code = 1
	}
	os.Exit(code)
}

const isolatedVariable = "KUDU_LOCAL_ISOLATED"

func runIsolatedCopy() (int, error) {
	temp, err := os.MkdirTemp("", "kudu-local-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// Pdeathsig fires when the parent thread ends.
	runtime.LockOSThread()
	cmd := exec.CommandContext(ctx, "/proc/self/exe", os.Args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), isolatedVariable+"=1", "TMPDIR="+temp)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWUTS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	err = cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}

func prepareNetwork() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP)
	// Kudu looks its own host name up, and no DNS server is in reach.
	return errors.Join(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback), unix.Close(socket), unix.Sethostname([]byte("localhost")))
}
