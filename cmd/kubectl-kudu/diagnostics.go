package main

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func diagnosticsCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:               "diagnostics [CLUSTER]",
		Short:             "Write objects, events, logs, ksck and the release into one archive, without secrets",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: s.completeCluster,
	}
	path := command.Flags().String("file", "", "The archive to write, in place of CLUSTER-diagnostics-TIME.tar.gz")
	logLines := command.Flags().Int64("log-lines", 5000, "How many of its last lines each log keeps")
	command.RunE = func(command *cobra.Command, args []string) error {
		if *logLines < 1 {
			return usageError("--log-lines must be at least 1")
		}
		// What a deleted cluster has left behind is worth a report too.
		kuduCluster, missing := s.cluster(command.Context(), args)
		if missing != nil && (len(args) == 0 || !apierrors.IsNotFound(missing)) {
			return missing
		} else if missing != nil {
			kuduCluster.Name = args[0]
		}
		c := &collector{session: s, cluster: kuduCluster, logLines: *logLines, texts: map[string]string{}, objects: map[string]any{}}
		files := c.collect(command.Context())
		if err := command.Context().Err(); err != nil {
			return err
		} else if missing != nil && len(c.names) == 0 {
			return missing
		}
		folder := kuduCluster.Name + "-diagnostics-" + time.Now().UTC().Format("20060102-150405")
		if *path == "" {
			*path = folder + ".tar.gz"
		}
		if err := writeArchive(*path, folder, files); err != nil {
			return err
		}
		if len(c.problems) > 0 {
			s.errOut.say("%s %s parts could not be read. See problems.txt in the archive", paint(yellow, "warning:"), len(c.problems))
		}
		s.out.say("Wrote %s files to %s", len(files), *path)
		return nil
	}
	return command
}

func writeArchive(path, folder string, files map[string]string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600) //nolint:gosec // The user names it.
	if errors.Is(err, os.ErrExist) {
		return fmt.Errorf("%s exists. Remove it, or name another with --file", path)
	} else if err != nil {
		return err
	}
	zipped := gzip.NewWriter(file)
	archive := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err = archive.WriteHeader(&tar.Header{Name: folder + "/" + name, Mode: 0o600, Size: int64(len(files[name])), ModTime: time.Now()}); err == nil {
			_, err = io.Copy(archive, strings.NewReader(files[name]))
		}
		if err != nil {
			break
		}
	}
	if err := errors.Join(err, archive.Close(), zipped.Close(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
