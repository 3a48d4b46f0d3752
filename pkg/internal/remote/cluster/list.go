package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const (
	pageSize = "500"
	// maxStarts bounds how often a list begins again after its pages have expired.
	maxStarts = 3
	// maxPages allows half a million objects, and stops a server that hands out continue tokens for ever.
	maxPages = 1000
)

var (
	// ErrForbidden means that the identity may not list the resource.
	ErrForbidden = errors.New("forbidden")
	// ErrNotServed means that the cluster has no such resource, in that API version.
	ErrNotServed = errors.New("not served")

	errExpired = errors.New("the list expired between two pages; try again later")
)

type page struct {
	Kind     string
	Metadata struct{ Continue string }
	Items    []json.RawMessage
}

// List returns the objects of a resource, such as "batch/v1" and "jobs", in all
// namespaces. An empty selector matches all. Objects of Kubernetes' own kinds
// come without their apiVersion and kind.
func (c *Client) List(ctx context.Context, apiVersion, resource, labelSelector string) ([]json.RawMessage, error) {
	root, name := "api", resource
	if group, _, ok := strings.Cut(apiVersion, "/"); ok {
		root, name = "apis", resource+"."+group
	}
	address := c.server.JoinPath(root, apiVersion, resource)
	for starts := 1; ; starts++ {
		items, err := c.allPages(ctx, *address, labelSelector)
		if err == nil {
			return items, nil
		}
		if !errors.Is(err, errExpired) || starts == maxStarts {
			return nil, fmt.Errorf("list %s at %s: %w", name, c.server.Host, err)
		}
	}
}

func (c *Client) allPages(ctx context.Context, address url.URL, labelSelector string) ([]json.RawMessage, error) {
	query := url.Values{"limit": {pageSize}}
	if labelSelector != "" {
		query.Set("labelSelector", labelSelector)
	}
	var items []json.RawMessage
	for range maxPages {
		address.RawQuery = query.Encode()
		p, err := c.getWithTimeout(ctx, address.String())
		if err != nil {
			return nil, err
		}
		items = append(items, p.Items...)
		if p.Metadata.Continue == "" {
			return items, nil
		}
		query.Set("continue", p.Metadata.Continue)
	}
	return nil, fmt.Errorf("the list does not end within %d pages; check the kubeconfig's server and proxy", maxPages)
}

// getWithTimeout is getPage with a deadline that also covers an exec plugin, which client-go runs with no context.
func (c *Client) getWithTimeout(ctx context.Context, address string) (page, error) {
	limit := 4 * c.policy.Reply // More than the transport's own attempts take to time out.
	ctx, cancel := context.WithTimeoutCause(ctx, limit,
		fmt.Errorf("no answer in %s; check the server, and that the kubeconfig's exec plugin, if any, logs in by itself", limit))
	defer cancel()
	type result struct {
		page page
		err  error
	}
	done := make(chan result, 1)
	go func() {
		p, err := c.getPage(ctx, address)
		done <- result{p, err}
	}()
	select {
	case r := <-done:
		return r.page, r.err
	case <-ctx.Done():
		return page{}, context.Cause(ctx)
	}
}

func (c *Client) getPage(ctx context.Context, address string) (page, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return page{}, err
	}
	request.Header.Set("Accept", "application/json")
	reply, err := c.http.Do(request)
	if err != nil {
		return page{}, errors.Unwrap(err) // Drop url.Error's URL, which is long and says nothing new.
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return page{}, err
	}
	if reply.StatusCode != http.StatusOK {
		return page{}, explainRefusal(reply, body)
	}
	var p page
	// Another server's JSON must not pass for a cluster with nothing in it.
	if json.Unmarshal(body, &p) != nil || !strings.HasSuffix(p.Kind, "List") {
		return page{}, errors.New("the reply is not a Kubernetes list; check the kubeconfig's server and proxy")
	}
	return p, nil
}

func explainRefusal(reply *http.Response, body []byte) error {
	reason := reply.Status
	var status struct{ Message string }
	if json.Unmarshal(body, &status) == nil && status.Message != "" {
		reason = status.Message
	}
	switch reply.StatusCode {
	case http.StatusUnauthorized:
		return errors.New("the server does not accept the credentials; renew the context's token or certificate")
	case http.StatusForbidden:
		return fmt.Errorf("%w (%s); bind the identity to a ClusterRole that may list them", ErrForbidden, reason)
	case http.StatusNotFound:
		return fmt.Errorf("%w; check that this is the right cluster, and that it runs a current Flux", ErrNotServed)
	case http.StatusGone:
		return errExpired
	}
	return fmt.Errorf("the server answered: %s; check the kubeconfig's server and proxy", reason)
}
