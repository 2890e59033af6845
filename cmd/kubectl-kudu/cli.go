package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/client-go/util/exec"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

func cliCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:               "cli [CLUSTER] -- ARGS...",
		Short:             "Run Kudu's command-line tool, with the master addresses filled in",
		Example:           "  kubectl kudu cli demo -- table list\n  kubectl kudu cli -- table scan events --row_count_only",
		ValidArgsFunction: s.completeCluster,
		Args: func(command *cobra.Command, args []string) error {
			if dash := command.ArgsLenAtDash(); dash < 0 || dash > 1 || dash == len(args) {
				return errors.New("put Kudu's arguments after --, as in: kubectl kudu cli demo -- table list")
			}
			return nil
		},
	}
	pod := command.Flags().String("pod", "", "The server to run it in, in place of a master that does not lead")
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, dash := command.Context(), command.ArgsLenAtDash()
		c, err := s.cluster(ctx, args[:dash])
		if err != nil {
			return err
		}
		if *pod == "" {
			*pod, err = s.toolPod(ctx, c)
		} else {
			_, err = findServer(c, *pod)
		}
		if err != nil {
			return err
		}
		if args, err = s.withMasters(ctx, *pod, args[dash:], c.Status.MasterAddresses); err != nil {
			return err
		}
		stdout, flushOut := s.out.relay()
		stderr, flushErr := s.errOut.relay()
		defer flushOut()
		defer flushErr()
		return s.runKudu(ctx, *pod, args, stdout, stderr)
	}
	return command
}

// toolPod picks a running server. The tool shares its memory, so the leader and the tservers come last.
func (s *session) toolPod(ctx context.Context, c *v1alpha1.KuduCluster) (string, error) {
	var pods corev1.PodList
	if err := s.client.List(ctx, &pods, client.MatchingLabels{cluster.LabelName: cluster.AppName, cluster.LabelInstance: c.Name}); err != nil {
		return "", err
	}
	servers := slices.DeleteFunc(slices.Clone(c.Status.Servers), func(server v1alpha1.ServerStatus) bool {
		pod, _ := cluster.First(pods.Items, func(p corev1.Pod) bool { return p.Name == server.Name && p.DeletionTimestamp == nil })
		return !slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.Name == cluster.ContainerName && c.State.Running != nil })
	})
	if len(servers) == 0 {
		return "", fmt.Errorf("no pod of %s runs, so Kudu's tool has nowhere to run", c.Name)
	}
	rank := map[string]int{"FOLLOWER": -2, cluster.RoleLeader: -1}
	return slices.MinFunc(servers, func(a, b v1alpha1.ServerStatus) int { return cmp.Compare(rank[a.Role], rank[b.Role]) }).Name, nil
}

var usageWithMasters = regexp.MustCompile(`Usage:\s+\S*kudu((?:\s+[a-z_]+)+)\s+<master_addresses>`)

// withMasters asks the tool itself whether a command takes the addresses, and where.
func (s *session) withMasters(ctx context.Context, pod string, args []string, masters string) ([]string, error) {
	var words []string
	var positions []int
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && len(words) < 3 {
			words, positions = append(words, arg), append(positions, i)
		}
	}
	// Only one stream is read, since each is copied by a goroutine of its own.
	var help bytes.Buffer
	err := s.runKudu(ctx, pod, append(words, "--help"), nil, &help)
	if _, ran := errors.AsType[exec.CodeExitError](err); err != nil && !ran {
		return nil, err
	}
	match := usageWithMasters.FindStringSubmatch(help.String())
	if match == nil {
		return args, nil
	}
	return slices.Insert(args, positions[min(len(strings.Fields(match[1])), len(words))-1]+1, masters), nil
}

func (s *session) podRequest(pod, subresource string) *rest.Request {
	return s.clientset.CoreV1().RESTClient().Post().Resource("pods").Namespace(s.namespace).Name(pod).SubResource(subresource)
}

// runKudu runs the tool with no shell, so that the arguments stay as they are.
func (s *session) runKudu(ctx context.Context, pod string, args []string, stdout, stderr io.Writer) error {
	options := &corev1.PodExecOptions{Container: cluster.ContainerName, Command: append([]string{"kudu"}, args...), Stdout: stdout != nil, Stderr: true}
	executor, err := remotecommand.NewSPDYExecutor(s.config, http.MethodPost, s.podRequest(pod, "exec").VersionedParams(options, scheme.ParameterCodec).URL())
	if err != nil {
		return err
	}
	return executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdout: stdout, Stderr: stderr})
}

// relay returns a writer for another program's output. A terminal gets it escaped, and a file or pipe as it is.
func (s *screen) relay() (writer io.Writer, flush func()) {
	if !s.terminal {
		return s.file, func() {}
	}
	from, to := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		for reader := bufio.NewReader(from); ; {
			line, err := reader.ReadString('\n')
			if fmt.Fprint(s.file, escape(line)); err != nil {
				return
			}
		}
	}()
	return to, func() { _ = to.Close(); <-done }
}
