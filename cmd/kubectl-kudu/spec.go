package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

const kindCluster = "KuduCluster"

var imagePattern = regexp.MustCompile(`^([^@]+):([^:/@]+)(?:@(.+))?$`)

func createCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:               "create CLUSTER",
		Short:             "Create a cluster",
		Example:           "  kubectl kudu create demo --tservers 5 --storage 100Gi --wait\n  kubectl kudu create demo --set tserver.resources.limits.memory=8Gi --dry-run > demo.yaml",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	b, flags := newSubmission(s, command).withSettings(command), command.Flags()
	masters, tservers := countFlags(command)
	image := flags.String("image", "", "The Kudu image, as REPOSITORY:TAG")
	size := flags.String("storage", "", "The size of each tserver's data disk, such as 100Gi")
	class := flags.String("storage-class", "", "The StorageClass of all disks")
	command.RunE = func(command *cobra.Command, args []string) error {
		spec := fields{}
		put(command, spec, "masters", "master.replicas", *masters)
		put(command, spec, "tservers", "tserver.replicas", *tservers)
		put(command, spec, "storage", "tserver.storage.size", *size)
		put(command, spec, "storage-class", "master.storage.storageClassName", *class)
		put(command, spec, "storage-class", "tserver.storage.storageClassName", *class)
		if match := imagePattern.FindStringSubmatch(*image); match != nil {
			spec["image"] = fields{"repository": match[1], "tag": match[2]}
			if match[3] != "" {
				put(command, spec, "image", "image.digest", match[3])
			}
		} else if flags.Changed("image") {
			return usageError("--image %q must be REPOSITORY:TAG, such as apache/kudu:1.18.1-ubuntu", *image)
		}
		b.name = args[0]
		object, err := b.newObject(kindCluster, "", spec)
		if err != nil {
			return err
		}
		// The API server cannot see what the chart refuses.
		if problems := newVerifier().verify(command.Context(), object.DeepCopy()); len(problems) > 0 {
			return errors.New(strings.Join(problems, "\n"))
		}
		if err := s.connect(); err != nil {
			return err
		}
		return b.create(command.Context(), object, untilReason("Ready"))
	}
	return command
}

func countFlags(command *cobra.Command) (masters, tservers *int32) {
	masters = command.Flags().Int32("masters", 0, "The number of masters: 1, 3 or 5")
	completeChoices(command, "masters", "1", "3", "5")
	return masters, command.Flags().Int32("tservers", 0, "The number of tablet servers")
}

func scaleCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:     "scale CLUSTER",
		Short:   "Change the number of tablet servers or masters",
		Example: "  kubectl kudu scale demo --tservers 5 --wait\n  kubectl kudu scale demo --pool fast --tservers 2",
		Args:    cobra.ExactArgs(1),
	}
	b := newSubmission(s, command)
	masters, tservers := countFlags(command)
	pool := command.Flags().String("pool", "", "The pool that --tservers is for")
	command.MarkFlagsOneRequired("masters", "tservers")
	command.RunE = func(command *cobra.Command, args []string) error {
		spec, path := fields{}, "tserver.replicas"
		if command.Flags().Changed("pool") {
			kuduCluster, err := s.cluster(command.Context(), args)
			if err != nil {
				return err
			}
			// A misspelt name would add a pool.
			if _, found := kuduCluster.Spec.TServer.Pools[*pool]; !found {
				return fmt.Errorf("%s has no pool %q. Add it to spec.tserver.pools first", args[0], *pool)
			}
			path = "tserver.pools." + *pool + ".replicas"
		}
		put(command, spec, "masters", "master.replicas", *masters)
		put(command, spec, "tservers", path, *tservers)
		return b.patch(command.Context(), kindCluster, args[0], fields{"spec": spec}, "scaled", untilReason("Ready"))
	}
	return command
}

func switchCommand(s *session, verb, short string, spec fields, until judge) *cobra.Command {
	command := &cobra.Command{Use: verb + " CLUSTER", Short: short, Args: cobra.ExactArgs(1)}
	b := newSubmission(s, command)
	command.RunE = func(command *cobra.Command, args []string) error {
		return b.patch(command.Context(), kindCluster, args[0], fields{"spec": spec}, verb+"d", until)
	}
	return command
}

func pauseCommand(s *session) *cobra.Command {
	return switchCommand(s, "pause", "Make the operator change nothing, while Kudu keeps running", fields{"paused": true},
		// A stall would hide the reason Paused.
		func(anyStatus) standing {
			return standing{done: true, message: "The operator changes nothing until it is resumed"}
		})
}

func hibernateCommand(s *session) *cobra.Command {
	return switchCommand(s, "hibernate", "Stop every pod, and keep every disk", fields{"hibernated": true}, untilReason("Hibernated"))
}

func resumeCommand(s *session) *cobra.Command {
	return switchCommand(s, "resume", "End a pause and a hibernation", fields{"paused": false, "hibernated": false}, untilReason("Ready"))
}
