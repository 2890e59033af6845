package kudu

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"net"
	"net/http"

	"kuduoperator.io/kudu-operator/internal/kerberos"
)

// Credentials say how a cluster is secured. The zero value is for one that is not.
type Credentials struct {
	// Keytab, unless nil, makes every connection log in with Kerberos and verify its peer.
	Keytab *kerberos.Keytab
	// HTTPS says that the web port speaks TLS, and WebCertificate, in DER, is the only one that it may show.
	HTTPS          bool
	WebCertificate []byte
	// SPNEGO says that the web port wants a login too.
	SPNEGO bool
}

// UseCredentials applies to connections from now on.
func (c *Client) UseCredentials(credentials Credentials) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.credentials = credentials
}

// withSession calls try with a Kerberos session, or with nil if there is no Kerberos. A pod gets a new
// keytab a while after its Secret does, so a server that refuses the newest key is offered the one before.
func (c Credentials) withSession(address string, try func(*kerberos.Session) error) error {
	if c.Keytab == nil {
		return try(nil)
	}
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return err
	}
	versions := c.Keytab.Versions(host)
	if len(versions) == 0 {
		return errors.New("the keytab has no AES key for " + c.Keytab.Principal(host))
	}
	for _, version := range versions[:min(2, len(versions))] {
		var session *kerberos.Session
		if session, err = c.Keytab.Login(host, version); err == nil {
			err = try(session)
		}
		if !Refused(err) {
			break
		}
	}
	return err
}

// dialWeb opens a stream for one request to a server's web port, and adds the login to that request.
func (c *Client) dialWeb(ctx context.Context, request *http.Request) (net.Conn, error) {
	c.mu.Lock()
	credentials := c.credentials
	c.mu.Unlock()
	if credentials.SPNEGO {
		// The web server takes a ticket for any key in its keytab.
		err := credentials.withSession(request.Host, func(session *kerberos.Session) error {
			request.Header.Set("Authorization", "Negotiate "+base64.StdEncoding.EncodeToString(session.Token))
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	stream, err := c.dial(ctx, request.Host)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = stream.Close() })
	if !credentials.HTTPS {
		return stream, nil
	}
	return tls.Client(stream, &tls.Config{
		InsecureSkipVerify: true, //nolint:gosec // The certificate is pinned, whatever its names and issuer.
		VerifyConnection: func(state tls.ConnectionState) error {
			if !bytes.Equal(state.PeerCertificates[0].Raw, credentials.WebCertificate) {
				return errors.New("the web server's certificate is not the one in the Secret")
			}
			return nil
		},
	}), nil
}
