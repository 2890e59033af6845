// Command kubectl-kudu is the kubectl plugin. It reaches nothing but the API server.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	_ "k8s.io/client-go/plugin/pkg/client/auth"
	"k8s.io/client-go/util/exec"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// version is stamped by the build.
var version = "dev"

// The exit codes. `cli` passes on that of Kudu's tool.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitTimeout     = 3
	exitInterrupted = 130
)

// exitError is an error with an exit code of its own.
type exitError struct {
	error
	code int
}

func usageError(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitUsage}
}

func main() {
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, newSession(), arguments()))
}

func run(ctx context.Context, s *session, args []string) int {
	root := rootCommand(s)
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	own, hasCode := errors.AsType[exitError](err)
	tool, isTools := errors.AsType[exec.CodeExitError](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case isTools:
		return tool.Code
	}
	s.errOut.say("%s %s", paint(red, "error:"), lines(err.Error()))
	switch {
	case !s.started || own.code == exitUsage:
		s.errOut.say("See '%s --help'.", command.CommandPath())
		return exitUsage
	case hasCode:
		return own.code
	}
	return exitFailed
}

func rootCommand(s *session) *cobra.Command {
	root := &cobra.Command{
		Use:           "kubectl-kudu",
		Short:         "Run Apache Kudu clusters of the Kudu operator",
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl kudu"},
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups())
			s.started = err == nil
			return err
		},
	}
	// kubectl completes a plugin by calling kubectl_complete-kudu, and not by a script of the plugin's.
	root.CompletionOptions.DisableDefaultCmd = true
	s.flags.AddFlags(root.PersistentFlags())
	_ = root.RegisterFlagCompletionFunc("namespace", s.completeNamespaces)
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Look", statusCommand(s), uiCommand(s), cliCommand(s), diagnosticsCommand(s))
	group("Before a change", diffCommand(s), verifyCommand(s), paramsCommand(s))
	group("Change the spec", createCommand(s), scaleCommand(s), pauseCommand(s), hibernateCommand(s), resumeCommand(s))
	group("Operations", restartCommand(s), rebalanceCommand(s), replaceCommand(s), checkCommand(s), cancelCommand(s), backupCommand(s), restoreCommand(s))
	return root
}
