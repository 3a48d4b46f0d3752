package gitremote

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/file"

	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
)

// connection is all that go-git needs to open a session.
type connection struct {
	transport transport.Transport
	endpoint  *transport.Endpoint
	auth      transport.AuthMethod
}

// operation is one conversation with a remote. It may be run again after a broken connection.
type operation func(context.Context, connection) error

// CheckURL says what is wrong with a URL, without repeating it.
func CheckURL(url string) error {
	_, err := parseURL(url)
	return err
}

func parseURL(url string) (*transport.Endpoint, error) {
	endpoint, err := transport.NewEndpoint(url)
	// The parser's error is dropped, since it would repeat a password. The parser takes "" for the current folder.
	if err != nil || url == "" {
		return nil, errors.New("not a git URL; use https://host/path, ssh://git@host/path, git@host:path or a local path")
	}
	if endpoint.Password != "" {
		return nil, errors.New("the URL holds a password; move it to .netrc or KEELSON_GIT_TOKEN")
	}
	if !slices.Contains([]string{"http", "https", "ssh", "file"}, endpoint.Protocol) {
		return nil, fmt.Errorf("%s:// is not supported; use https:// or ssh://", endpoint.Protocol)
	}
	return endpoint, nil
}

// withRemote runs op with the transport, credentials and retries that url calls for, and adds advice to its error.
func (c *Client) withRemote(ctx context.Context, url string, op operation) error {
	endpoint, err := parseURL(url)
	if err != nil {
		return err
	}
	switch endpoint.Protocol {
	case "ssh":
		if !strings.Contains(url, "://") && endpoint.Port == defaultSSHPort {
			endpoint.Port = 0 // go-git filled in the default port, which would hide the Port of ~/.ssh/config.
		}
		return c.overSSH(ctx, endpoint, op)
	case "file":
		return onDisk(ctx, endpoint, op)
	default:
		return c.overHTTP(ctx, endpoint, op)
	}
}

// withRemoteResult is withRemote for an operation with a result. It redacts the URLs in the error.
// It returns as soon as ctx ends, which go-git does not while it logs in over SSH or waits for a program.
func withRemoteResult[T any](ctx context.Context, c *Client, url string, op func(context.Context, connection) (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	var last outcome
	err := c.withRemote(ctx, url, func(ctx context.Context, conn connection) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		done := make(chan outcome, 1)
		go func() {
			value, err := op(ctx, conn)
			done <- outcome{value, err}
		}()
		select {
		case last = <-done:
			if last.err != nil && ctx.Err() != nil {
				return ctx.Err() // go-git does not always wrap the context's error.
			}
			return last.err
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	return last.value, urls.RedactError(err)
}

func onDisk(ctx context.Context, endpoint *transport.Endpoint, op operation) error {
	err := op(ctx, connection{transport: file.DefaultClient, endpoint: endpoint})
	switch {
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return fmt.Errorf("%w at %s; check the path", transport.ErrRepositoryNotFound, endpoint.Path)
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%w; a repository on disk needs git installed", err)
	}
	return err
}
