package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"

	"kuduoperator.io/kudu-operator/api/v1alpha1"
	"kuduoperator.io/kudu-operator/internal/cluster"
)

func uiCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:               "ui [CLUSTER [SERVER]]",
		Short:             "Open the web UI of the leader master, or of another server",
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: s.completeServer,
	}
	port := command.Flags().Uint16("port", 0, "The port on this machine, in place of a free one")
	open := command.Flags().Bool("browser", true, "Open it in the browser")
	command.RunE = func(command *cobra.Command, args []string) error {
		c, err := s.cluster(command.Context(), args)
		if err != nil {
			return err
		}
		server, found := cluster.First(c.Status.Servers, func(s v1alpha1.ServerStatus) bool { return s.Role == cluster.RoleLeader })
		if len(args) == 2 {
			if server, err = findServer(c, args[1]); err != nil {
				return err
			}
		} else if !found {
			return fmt.Errorf("no master of %s leads. Name a server, as in: kubectl kudu ui %[1]s %[1]s-master-0", c.Name)
		}
		scheme, webPort := "http", c.Spec.TServer.Ports.Web
		if strings.HasPrefix(server.Name, c.Name+"-master-") {
			webPort = c.Spec.Master.Ports.Web
		}
		if c.Spec.Security.Web.TLSSecretName != "" {
			scheme = "https"
		}
		return s.forward(command, server.Name, fmt.Sprintf("%d:%d", *port, webPort), func(local uint16) {
			url := fmt.Sprintf("%s://127.0.0.1:%d/", scheme, local)
			s.out.say("The web UI of %s is at %s until you press Ctrl-C", server.Name, url)
			if c.Spec.Security.Web.SPNEGO {
				s.errOut.say("%s it asks for a Kerberos ticket for its own host name, which a browser does not send to this address", paint(yellow, "warning:"))
			}
			if *open && browser.OpenURL(url) != nil {
				s.errOut.say("%s no browser could be started. Open the address yourself", paint(yellow, "warning:"))
			}
		})
	}
	return command
}

// forward listens on the loopback address until it is interrupted, or the pod goes.
func (s *session) forward(command *cobra.Command, pod, ports string, listening func(port uint16)) error {
	transport, upgrader, err := spdy.RoundTripperFor(s.config)
	if err != nil {
		return err
	}
	dialer := spdy.NewDialer(upgrader, &http.Client{Transport: transport}, http.MethodPost, s.podRequest(pod, "portforward").URL())
	ready := make(chan struct{})
	forwarder, err := portforward.NewOnAddresses(dialer, []string{"127.0.0.1"}, []string{ports}, command.Context().Done(), ready, io.Discard, s.errOut.file)
	if err != nil {
		return err
	}
	go func() {
		<-ready
		if bound, err := forwarder.GetPorts(); err == nil {
			listening(bound[0].Local)
		}
	}()
	return forwarder.ForwardPorts()
}
