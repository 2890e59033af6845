package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/printers"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

const kindOperation = "KuduOperation"

// describeOperation fills in an operation's spec.
type describeOperation func(ctx context.Context, c *v1alpha1.KuduCluster, args []string, spec fields) error

func operationCommand(s *session, kind v1alpha1.OperationType, command *cobra.Command, describe describeOperation) *cobra.Command {
	b := newSubmission(s, command).withName(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		kuduCluster, err := s.cluster(command.Context(), args)
		if err != nil {
			return err
		}
		spec := fields{"cluster": kuduCluster.Name, "type": kind}
		if err := describe(command.Context(), kuduCluster, args[1:], spec); err != nil {
			return err
		}
		object, err := b.newObject(kindOperation, kuduCluster.Name+"-"+command.Name(), spec)
		if err != nil {
			return err
		}
		return b.create(command.Context(), object, untilPhase(v1alpha1.OperationSucceeded))
	}
	return command
}

func findServer(c *v1alpha1.KuduCluster, nameOrUUID string) (v1alpha1.ServerStatus, error) {
	server, found := cluster.First(c.Status.Servers, func(s v1alpha1.ServerStatus) bool {
		return s.Name == nameOrUUID || s.UUID == nameOrUUID && s.UUID != ""
	})
	if !found {
		return server, fmt.Errorf("%s has no server %q. See: kubectl kudu status %[1]s", c.Name, nameOrUUID)
	}
	return server, nil
}

func restartCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:               "restart CLUSTER [SERVER]",
		Short:             "Restart every server, one role or one server, one at a time",
		Example:           "  kubectl kudu restart demo --role tserver --wait\n  kubectl kudu restart demo demo-master-1",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: s.completeServer,
	}
	role := command.Flags().String("role", "", "Only the servers of this role: master or tserver")
	completeChoices(command, "role", "master", "tserver")
	return operationCommand(s, v1alpha1.OperationRestart, command, func(_ context.Context, c *v1alpha1.KuduCluster, args []string, spec fields) error {
		put(command, spec, "role", "restart.role", *role)
		if len(args) == 0 {
			return nil
		} else if command.Flags().Changed("role") {
			return usageError("give a server or --role, and not both")
		}
		server, err := findServer(c, args[0])
		spec["restart"] = fields{"server": server.Name}
		return err
	})
}

func rebalanceCommand(s *session) *cobra.Command {
	command := &cobra.Command{Use: "rebalance CLUSTER", Short: "Even out replicas and leaders", Args: cobra.ExactArgs(1)}
	return operationCommand(s, v1alpha1.OperationRebalance, command, func(context.Context, *v1alpha1.KuduCluster, []string, fields) error { return nil })
}

func replaceCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:               "replace CLUSTER SERVER",
		Short:             "Delete a server's disks, and rebuild it on new ones",
		Long:              "Delete a server's disks, and rebuild it on new ones. SERVER is a pod's name or a UUID.",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: s.completeServer,
	}
	yes := command.Flags().BoolP("yes", "y", false, "Do not ask first")
	return operationCommand(s, v1alpha1.OperationReplace, command, func(ctx context.Context, c *v1alpha1.KuduCluster, args []string, spec fields) error {
		server, err := findServer(c, args[0])
		if err != nil {
			return err
		} else if server.UUID == "" {
			return fmt.Errorf("%s has never answered on its present disks, so it has no UUID. To give it others, delete its claims", server.Name)
		}
		spec["replace"] = fields{"uuid": server.UUID}
		if dryRun, _ := command.Flags().GetBool("dry-run"); *yes || dryRun {
			return nil
		}
		return s.confirm(ctx, fmt.Sprintf("This deletes the claims of %s (%s) in namespace %s.", server.Name, server.UUID, c.Namespace))
	})
}

func (s *session) confirm(ctx context.Context, consequence string) error {
	if !printers.IsTerminal(os.Stdin) {
		return usageError("%s Pass --yes to go ahead", consequence)
	}
	fmt.Fprint(s.errOut.file, s.errOut.format("%s Go ahead? [y/N] ", consequence))
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("nothing was done")
}

func checkCommand(s *session) *cobra.Command {
	command := &cobra.Command{Use: "check CLUSTER", Short: "Run ksck, and compare the replicas' checksums", Args: cobra.ExactArgs(1)}
	tables := command.Flags().StringArray("table", nil, "Only this table, or those that match this pattern. May be repeated")
	checksums := command.Flags().Bool("checksums", true, "Read every row of every replica")
	return operationCommand(s, v1alpha1.OperationCheck, command, func(_ context.Context, _ *v1alpha1.KuduCluster, _ []string, spec fields) error {
		put(command, spec, "table", "check.tables", *tables)
		put(command, spec, "checksums", "check.checksums", *checksums)
		return nil
	})
}

func cancelCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "cancel OPERATION",
		Short: "Cancel a KuduOperation",
		Args:  cobra.ExactArgs(1),
		ValidArgsFunction: func(command *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			return s.completeNames(command, &v1alpha1.KuduOperationList{})
		},
	}
	b := newSubmission(s, command)
	command.RunE = func(command *cobra.Command, args []string) error {
		return b.patch(command.Context(), kindOperation, args[0], fields{"spec": fields{"cancel": true}}, "asked to end", untilPhase(v1alpha1.OperationCancelled))
	}
	return command
}
