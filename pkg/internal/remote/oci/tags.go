package oci

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	// ECR refuses a larger page.
	pageSize = 1000
	// Quay gives 100 tags a page at most, so this many pages hold maxTags even there.
	maxPages   = 5000
	maxTags    = 500_000
	maxListMiB = 64
)

var (
	errLoop    = errors.New("the registry's pages go round in a loop; report it to whoever runs the registry")
	errEndless = fmt.Errorf("the list does not end within %d pages, %d tags or %d MiB; delete old tags, or report it to whoever runs the registry",
		maxPages, maxTags, maxListMiB)
)

func (s *session) listTags(ctx context.Context) ([]string, error) {
	first := fmt.Sprintf("%stags/list?n=%d", s.root, pageSize)
	tags := map[string]bool{}
	visited := map[string]bool{}
	var listed, size int // Both count a repeated tag each time.
	for address := first; address != ""; {
		if visited[address] {
			return nil, errLoop
		}
		visited[address] = true
		page, next, err := s.tagPage(ctx, address)
		if err != nil {
			return nil, err
		}
		before := len(tags)
		listed += len(page)
		for _, tag := range page {
			tags[tag] = true
			size += len(tag)
		}
		grew := len(tags) > before
		switch {
		case len(visited) > maxPages || listed > maxTags || size > maxListMiB<<20:
			return nil, errEndless
		case next != "" && len(page) > 0 && !grew:
			return nil, errLoop
		case next == "" && len(page) == pageSize && grew:
			// The Link header is optional: without it, only a short page is sure to be the last.
			next = first + "&last=" + url.QueryEscape(page[len(page)-1])
		}
		address = next
	}
	return slices.Sorted(maps.Keys(tags)), nil
}

// tagPage returns one page's tags, and the address of the next page if the registry gives one.
func (s *session) tagPage(ctx context.Context, address string) (tags []string, next string, err error) {
	reply, body, err := s.fetch(ctx, http.MethodGet, address, "application/json")
	if err != nil {
		return nil, "", err
	}
	// Count before decoding, since a short tag takes many times its size in memory.
	// The factor leaves room for the other fields that some registries add.
	if bytes.Count(body, []byte(",")) > 4*maxTags {
		return nil, "", errEndless
	}
	var page struct {
		Name string   `json:"name"`
		Tags []string `json:"tags"`
	}
	// An empty repository has "tags": null, but still a name.
	if err := json.Unmarshal(body, &page); err != nil || (page.Name == "" && page.Tags == nil) {
		return nil, "", errors.New("the reply is not a tag list; check that the host is an image registry, and that no proxy answers in its place")
	}
	next, err = nextPage(reply)
	return page.Tags, next, err
}

var (
	linkPattern     = regexp.MustCompile(`<([^>]*)>([^<]*)`)
	relationPattern = regexp.MustCompile(`(?i);\s*rel\s*=\s*"?([^";,]*)`)
)

// nextPage returns the URL that a reply's Link header gives for the next page, or "".
func nextPage(reply *http.Response) (string, error) {
	header := strings.Join(reply.Header.Values("Link"), ",")
	links := linkPattern.FindAllStringSubmatch(header, -1)
	if header != "" && links == nil {
		return "", fmt.Errorf("cannot find the next page in the registry's Link header %.200q", header)
	}
	for _, link := range links {
		relation := relationPattern.FindStringSubmatch(link[2])
		if link[1] == "" || (relation != nil && !slices.Contains(strings.Fields(strings.ToLower(relation[1])), "next")) {
			continue
		}
		current := reply.Request.URL
		next, err := current.Parse(link[1])
		if err != nil {
			return "", fmt.Errorf("the registry's link to the next page is invalid: %w", err)
		}
		if !strings.EqualFold(next.Hostname(), current.Hostname()) {
			return "", fmt.Errorf("the next page is on another host, %s; report it to whoever runs the registry", next.Host)
		}
		// A registry behind a proxy may not know its outside scheme and port.
		next.Scheme, next.Host = current.Scheme, current.Host
		return next.String(), nil
	}
	return "", nil
}
