package gitremote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/transport"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
	"golang.org/x/net/proxy"

	"github.com/keelson-fn/keelson/pkg/internal/remote"
)

func (c *Client) overSSH(ctx context.Context, endpoint *transport.Endpoint, op operation) error {
	host := lookUpSSHHost(endpoint)
	endpoint.Proxy = dialOptions(host.address, c.policy)
	err := c.sshCaller.Do(ctx, host.address, func(ctx context.Context) error {
		auth, err := c.newSSHAuth(ctx, host)
		if err != nil {
			return err
		}
		defer auth.close()
		err = op(ctx, connection{transport: gitssh.DefaultClient, endpoint: endpoint, auth: auth})
		// x/crypto has no error type for this.
		if err != nil && strings.Contains(err.Error(), "unable to authenticate") {
			return auth.refusedError()
		}
		return err
	})
	if errors.Is(err, transport.ErrRepositoryNotFound) {
		err = fmt.Errorf("%w; check the URL, and that your SSH key has access", err)
	}
	if err != nil && host.configErr != nil {
		err = fmt.Errorf("%w (~/.ssh/config was not used: %w)", err, host.configErr)
	}
	return err
}

// go-git dials SSH itself and sets no deadline, so a silent server would block it for ever.
// The only way to give go-git a dialer is a proxy URL, so we register a scheme of our own with x/net/proxy.
const dialScheme = "keelson-ssh"

func init() {
	proxy.RegisterDialerType(dialScheme, func(options *url.URL, _ proxy.Dialer) (proxy.Dialer, error) {
		connect, connectErr := time.ParseDuration(options.Query().Get("connect"))
		idle, idleErr := time.ParseDuration(options.Query().Get("idle"))
		return sshDialer{address: options.Query().Get("address"), connect: connect, idle: idle}, errors.Join(connectErr, idleErr)
	})
}

// dialOptions makes go-git connect through an sshDialer.
func dialOptions(address string, policy remote.Policy) transport.ProxyOptions {
	query := url.Values{"address": {address}, "connect": {policy.Connect.String()}, "idle": {cmp.Or(policy.Idle, policy.Reply).String()}}
	return transport.ProxyOptions{URL: dialScheme + "://dial?" + query.Encode()}
}

// sshDialer dials its own address with time-outs. It ignores the address that go-git asks for,
// because go-git takes that from SSH configs that it finds without regard to $HOME.
type sshDialer struct {
	address       string
	connect, idle time.Duration
}

func (d sshDialer) Dial(network, address string) (net.Conn, error) {
	return d.DialContext(context.Background(), network, address)
}

func (d sshDialer) DialContext(ctx context.Context, network, _ string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, d.connect)
	defer cancel()
	conn, err := proxy.Dial(ctx, network, d.address)
	if err != nil {
		return nil, err
	}
	return &deadlineConn{Conn: conn, nextTimeout: d.connect, idle: d.idle}, nil
}

// deadlineConn puts a deadline on each read. The first read may take nextTimeout, and later ones idle.
type deadlineConn struct {
	net.Conn
	nextTimeout, idle time.Duration
}

func (c *deadlineConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.nextTimeout)); err != nil {
		return 0, err
	}
	c.nextTimeout = c.idle
	return c.Conn.Read(p)
}
