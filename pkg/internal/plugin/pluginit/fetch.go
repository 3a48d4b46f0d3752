package pluginit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
	"github.com/keelson-fn/keelson/pkg/internal/remote"
)

// maxSourceMiB leaves room for the largest bundles of CustomResourceDefinitions.
const maxSourceMiB = files.MaxFileMiB

const sourcesHeader = "# What keelson plugin init has fetched. Rendering checks the files against it.\n"

// fetch downloads each text source that has a URL, and records its checksum.
func (r *run) fetch(ctx context.Context, uses []use) error {
	client := newClient()
	done := map[string]bool{}
	for _, u := range uses {
		if !u.selected || u.snapshot || done[u.Plugin.Name] {
			continue
		}
		done[u.Plugin.Name] = true
		sources := u.Sources()
		if sources == nil {
			continue
		}
		stepsBefore := len(r.Steps)
		seen := map[string]*plugin.Content{}
		for _, c := range u.Contents() {
			switch first := seen[u.SourceFile(c)]; {
			case c.Source.URL == "" || c.Type == plugin.Credential:
			case c.Type == plugin.Binary:
				if c.PinnedSHA256() == "" {
					r.Warnf(c.Origin.At("source", "url"), "a binary is not fetched, and machines will download it unchecked; add its source.sha256")
				}
			case first == nil:
				seen[u.SourceFile(c)] = c
				if err := r.fetchSource(ctx, client, u, c, sources); err != nil {
					return err
				}
			case first.Source.URL != c.Source.URL:
				r.Errorf(c.Origin.At("source"), "%s fills the same file from another URL; give each its own source.path", first.Origin.Position())
			}
		}
		if len(r.Steps) > stepsBefore {
			data, err := yaml.Marshal(sources)
			if err != nil {
				return err
			}
			r.store(u.Plugin.Name, plugin.SourcesFile, append([]byte(sourcesHeader), data...))
		}
	}
	return nil
}

// fetchSource downloads one file unless it is there already, and updates its entry in sources.
func (r *run) fetchSource(ctx context.Context, client *http.Client, u use, c *plugin.Content, sources plugin.Sources) error {
	at := c.Origin.At("source")
	file := u.SourceFile(c)
	relative, inFolder := u.PathInFolder(file)
	if !isHTTPWithoutLogin(c.Source.URL) {
		r.Errorf(at.At("url"), "this must be an https:// or http:// URL without a login")
		return nil
	}
	if _, err := u.ReadFile(file); err == nil && !inFolder {
		return nil // the file is not this plugin's to write; a render checks it against source.sha256
	}
	reserved := relative == plugin.DefinitionFile || relative == plugin.SourcesFile || strings.Contains("/"+strings.ToLower(relative), "/.git")
	if !inFolder || reserved || strings.Contains(relative, `\`) {
		r.Errorf(at.At("path"), "a URL fills the file at source.path; give it a file of its own in the plugin's folder")
		return nil
	}
	text, present := u.Plugin.Files[relative]
	record, recorded := sources[relative]
	switch pinned := c.PinnedSHA256(); {
	case present && recorded && record.URL == c.Source.URL && (pinned == "" || pinned == record.SHA256):
		u.RawContent(c) // called only to report a file that has changed since it was fetched
		return nil
	case present && !recorded:
		// As kube-aws did, keep a file that is already there. Only its checksum is recorded.
		data, err := files.Read(r.FS, file)
		if err != nil || string(node.UTF8(data)) != text {
			data = []byte(text) // the plugin is packed
		}
		sources[relative] = newRecord(c, data)
		if pinned == "" || pinned == sources[relative].SHA256 {
			r.Steps = append(r.Steps, Step{"recorded the checksum of", file})
		} else {
			r.Errorf(at.At("sha256"), "%s has the SHA-256 %s; correct this, or delete the file to fetch it", file, sources[relative].SHA256)
		}
		return nil
	case u.Plugin.BuiltIn:
		r.Errorf(at, "a built-in plugin has no folder to fetch into; run keelson plugin add %s", u.Plugin.Name)
		return nil
	}
	data, err := download(ctx, client, c.Source.URL)
	if err != nil {
		return exit.MarkExternal(fmt.Errorf("%s: fetching %s: %w", at.At("url").Position(), c.Source.URL, err))
	}
	if fault := downloadFault(c, data, record); fault != "" {
		r.Errorf(at.At("url"), "%s %s", c.Source.URL, fault)
		return nil
	}
	sources[relative] = newRecord(c, data)
	r.store(u.Plugin.Name, relative, data)
	r.Steps = append(r.Steps, Step{"fetched", file})
	return nil
}

func isHTTPWithoutLogin(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && address.User == nil && (address.Scheme == "https" || address.Scheme == "http")
}

func newRecord(c *plugin.Content, data []byte) plugin.Fetched {
	f := plugin.Fetched{URL: c.Source.URL, SHA256: plugin.Checksum(string(data))}
	if text := node.UTF8(data); !bytes.Equal(text, data) {
		f.TextSHA256 = plugin.Checksum(string(text))
	}
	return f
}

// downloadFault says what is wrong with a download, or returns "". before is the file's earlier record, if any.
func downloadFault(c *plugin.Content, data []byte, before plugin.Fetched) string {
	sum, pinned := plugin.Checksum(string(data)), c.PinnedSHA256()
	switch text := node.UTF8(data); {
	case pinned != "" && pinned != sum:
		return "has the SHA-256 " + sum + ", not that of source.sha256; check the URL, or correct the checksum"
	case pinned == "" && before.URL == c.Source.URL && before.SHA256 != sum:
		return "has changed since it was first fetched; to accept that, set source.sha256: " + sum
	case len(text) == 0:
		return "is empty; check the URL"
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return "is not text; make it a machine's file with type: binary"
	case plugin.HoldsPrivateKey(string(text)):
		return "holds a private key, which must not be in git; declare a keypair, or use keelson seal"
	}
	return ""
}

func newClient() *http.Client {
	const maxRedirects = 10
	policy := remote.DefaultPolicy()
	policy.ReplyMiB = maxSourceMiB
	return &http.Client{
		Transport: remote.NewTransport(policy, policy.Connections()),
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			switch {
			case len(via) >= maxRedirects:
				return errors.New("it redirects without end")
			case via[0].URL.Scheme == "https" && next.URL.Scheme != "https":
				return errors.New("it redirects from https to plain http")
			}
			return nil
		},
	}
}

func download(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	reply, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err // the caller's message already has the URL
	} else if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answers %s; check the URL, or put the file at source.path yourself", reply.Status)
	}
	return io.ReadAll(reply.Body) // the transport limits the size
}
