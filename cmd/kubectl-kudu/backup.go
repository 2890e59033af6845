package main

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
)

func backupCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "backup CLUSTER",
		Short: "Back tables up, once or on a schedule",
		Example: "  kubectl kudu backup demo --claim backups --wait\n" +
			"  kubectl kudu backup demo --bucket kudu --credentials-secret s3 --schedule @daily --keep-days 30 --name nightly\n" +
			"  kubectl kudu backup demo --again nightly --wait",
	}
	flags := command.Flags()
	schedule := flags.String("schedule", "", "When to run again: five cron fields, or a word such as @daily")
	full := flags.Bool("full", false, "Make full backups, where an incremental one would do")
	chains := flags.Int32("keep-chains", 0, "Keep this many full backups of each table, with their incremental ones")
	days := flags.Int32("keep-days", 0, "Keep what it takes to restore to any time in this many days")
	sparkCommand(s, command, "KuduBackup", func(spec fields) error {
		put(command, spec, "schedule", "schedule", *schedule)
		put(command, spec, "keep-chains", "retention.chains", *chains)
		put(command, spec, "keep-days", "retention.days", *days)
		if *full {
			spec["fullEvery"] = "0s"
		}
		return nil
	})
	command.MarkFlagsOneRequired("claim", "bucket", "again")
	return command
}

func restoreCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "restore CLUSTER",
		Short: "Create tables from backups. No table is overwritten",
		Example: "  kubectl kudu restore demo --backup nightly --table events --suffix _old --at 2030-01-31T02:00:00Z --wait\n" +
			"  kubectl kudu restore other --claim backups",
	}
	flags := command.Flags()
	backup := flags.String("backup", "", "The KuduBackup to restore from")
	at := flags.String("at", "", "The point in time, such as 2030-01-31T02:00:00Z")
	suffix := flags.String("suffix", "", "Add this to each table's name")
	renames := flags.StringArray("rename", nil, `Restore a table under another name, as OLD=NEW. In a name, write \= for = and \\ for \. May be repeated`)
	skip := flags.Bool("skip-existing", false, "Leave out the tables whose name is taken, and do not fail")
	sparkCommand(s, command, "KuduRestore", func(spec fields) error {
		put(command, spec, "backup", "backup", *backup)
		put(command, spec, "at", "pointInTime", *at)
		put(command, spec, "suffix", "tableSuffix", *suffix)
		put(command, spec, "skip-existing", "skipExisting", *skip)
		names, err := parseRenames(*renames)
		put(command, spec, "rename", "rename", names)
		return err
	})
	command.MarkFlagsOneRequired("backup", "claim", "bucket", "again")
	return command
}

var (
	renamePair = regexp.MustCompile(`(?s)^((?:\\.|[^\\=])+)=(.+)$`)
	unescape   = strings.NewReplacer(`\=`, `=`, `\\`, `\`).Replace
)

func parseRenames(pairs []string) (fields, error) {
	names := fields{}
	for _, pair := range pairs {
		found := renamePair.FindStringSubmatch(pair)
		if found == nil {
			return nil, usageError(`--rename %s must be OLD=NEW. In a name, write \= for = and \\ for \`, pair)
		}
		old := unescape(found[1])
		if names[old] != nil {
			return nil, usageError("--rename gives %q two new names", old)
		}
		names[old] = unescape(found[2])
	}
	return names, nil
}

// sparkCommand adds what backup and restore share.
func sparkCommand(s *session, command *cobra.Command, kind string, describe func(spec fields) error) {
	flags := command.Flags()
	tables := flags.StringArray("table", nil, "Only this table. May be repeated")
	paths := map[string]string{}
	for _, f := range [][3]string{
		{"claim", "storage.claim", "The PersistentVolumeClaim that holds the backups"},
		{"bucket", "storage.s3.bucket", "The S3 bucket that holds the backups"},
		{"endpoint", "storage.s3.endpoint", "The URL of a store other than Amazon's"},
		{"region", "storage.s3.region", "The bucket's region"},
		{"credentials-secret", "storage.s3.credentialsSecret", "The Secret with the bucket's keys"},
		{"path", "storage.path", "The folder in the claim or bucket"},
	} {
		paths[f[0]] = f[1]
		flags.String(f[0], "", f[2])
	}
	b := newSubmission(s, command).withName(command).withSettings(command)
	again := flags.String("again", "", "Run this existing "+kind+" once more, as it is")
	command.Args = cobra.ExactArgs(1)
	command.RunE = func(command *cobra.Command, args []string) error {
		if _, err := s.cluster(command.Context(), args); err != nil {
			return err
		}
		spec := fields{"cluster": args[0]}
		put(command, spec, "table", "tables", *tables)
		for flag, path := range paths {
			put(command, spec, flag, path, flags.Lookup(flag).Value.String())
		}
		if err := describe(spec); err != nil {
			return err
		}
		if flags.Changed("again") {
			if len(spec) > 1 || len(b.settings) > 0 || b.name != "" {
				return usageError("--again runs a %s as it is. To change it, use kubectl edit", kind)
			}
			return b.runAgain(command.Context(), kind, *again, args[0])
		}
		object, err := b.newObject(kind, args[0]+"-"+command.Name(), spec)
		if err != nil {
			return err
		}
		return b.create(command.Context(), object, untilRun(""))
	}
}

func (b *submission) runAgain(ctx context.Context, kind, name, clusterName string) error {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
	if err := b.client.Get(ctx, client.ObjectKey{Name: name}, object); err != nil {
		return b.explain(err)
	}
	status, err := statusOf(object)
	of, _, _ := unstructured.NestedString(object.Object, "spec", "cluster")
	suspended, _, _ := unstructured.NestedBool(object.Object, "spec", "suspend")
	switch {
	case err != nil:
		return err
	case of != clusterName:
		return fmt.Errorf("%s %s is for cluster %s", kind, name, of)
	case suspended:
		return fmt.Errorf("%s %s starts no run while its spec.suspend is set", kind, name)
	case kind == "KuduRestore" && status.Phase != v1alpha1.OperationFailed:
		return fmt.Errorf("%s %s has not failed, and only a failed restore is repeated", kind, name)
	}
	request := time.Now().UTC().Format(time.RFC3339Nano)
	return b.patch(ctx, kind, name, fields{"metadata": fields{"annotations": fields{v1alpha1.AnnotationRunAgain: request}}}, "asked to run again", untilRun(request))
}

// untilRun waits for the first run that answers a request, or for word that none can start.
func untilRun(request string) judge {
	return func(status anyStatus) standing {
		for _, run := range slices.Backward(status.Runs) {
			if run.Request == request {
				return standing{done: run.State.Finished(), failed: run.State == v1alpha1.OperationFailed, message: cmp.Or(run.Message, status.Message), job: run.Job}
			}
		}
		// How an earlier run ended is no answer.
		if stall := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionStalled); stall != nil && stall.Reason == "Refused" {
			return standing{done: true, failed: true, message: stall.Message}
		} else if status.Phase.Finished() {
			return standing{message: "Waiting for the operator"}
		}
		return standing{message: status.Message}
	}
}
