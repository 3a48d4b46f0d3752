package pluginit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
	"github.com/keelson-fn/keelson/pkg/internal/remote"
)

// maxSourceMiB leaves room for the largest bundles of CustomResourceDefinitions.
const maxSourceMiB = files.MaxFileMiB

const sourcesHeader = "# What keelson plugin init has fetched. Rendering checks the files against it.\n"

// fetch fills each text source from its URL, and records its checksum.
func (r *run) fetch(ctx context.Context, uses []use) error {
	client, done := newClient(), map[string]bool{}
	for _, u := range uses {
		if !u.selected || u.snapshot || done[u.Plugin.Name] {
			continue
		}
		done[u.Plugin.Name] = true
		sources, steps := u.Sources(), len(r.Steps)
		if sources == nil {
			continue
		}
		seen := map[string]*plugin.Content{}
		for _, c := range u.Contents() {
			switch first := seen[u.File(c)]; {
			case c.Source.URL == "" || c.Type == plugin.Credential:
			case c.Type == plugin.Binary:
				if c.Pinned() == "" {
					r.Warnf(c.Origin.At("source", "url"), "a binary is not fetched, and machines will download it unchecked; add its source.sha256")
				}
			case first == nil:
				seen[u.File(c)] = c
				if err := r.fetchSource(ctx, client, u, c, sources); err != nil {
					return err
				}
			case first.Source.URL != c.Source.URL:
				r.Errorf(c.Origin.At("source"), "%s fills the same file from another URL; give each its own source.path", first.Origin.Position())
			}
		}
		if len(r.Steps) > steps {
			data, err := yaml.Marshal(sources)
			if err != nil {
				return err
			}
			r.store(u.Plugin.Name, plugin.SourcesFile, append([]byte(sourcesHeader), data...))
		}
	}
	return nil
}

func (r *run) fetchSource(ctx context.Context, client *http.Client, u use, c *plugin.Content, sources plugin.Sources) error {
	at, file := c.Origin.At("source"), u.File(c)
	within, own := strings.CutPrefix(file, path.Dir(api.PluginFile(u.Plugin.Name))+"/")
	if address, err := url.Parse(c.Source.URL); err != nil || address.Host == "" || address.User != nil || address.Scheme != "https" && address.Scheme != "http" {
		r.Errorf(at.At("url"), "this must be an https:// or http:// URL without a login")
		return nil //nolint:nilerr // a fault of the plugin, not a failure outside
	}
	if _, err := u.ReadFile(file); err == nil && !own {
		return nil // another's file, which rendering checks against source.sha256
	}
	if !own || within == "plugin.yaml" || within == plugin.SourcesFile || strings.Contains(within, `\`) || strings.Contains("/"+strings.ToLower(within), "/.git") {
		r.Errorf(at.At("path"), "a URL fills the file at source.path; give it a file of its own in the plugin's folder")
		return nil
	}
	text, present := u.Plugin.Files[within]
	record, recorded := sources[within]
	switch pinned := c.Pinned(); {
	case present && recorded && record.URL == c.Source.URL && (pinned == "" || pinned == record.SHA256):
		u.Raw(c) // reports a file that has changed
		return nil
	case present && !recorded:
		// kube-aws kept a file that was there, too.
		data, err := files.Read(r.FS, file)
		if err != nil || string(node.UTF8(data)) != text {
			data = []byte(text) // the plugin is packed
		}
		if sources[within] = describe(c, data); pinned == "" || pinned == sources[within].SHA256 {
			r.Steps = append(r.Steps, Step{"recorded the checksum of", file})
		} else {
			r.Errorf(at.At("sha256"), "%s has the SHA-256 %s; correct this, or delete the file to fetch it", file, sources[within].SHA256)
		}
		return nil
	case u.Plugin.BuiltIn:
		r.Errorf(at, "a built-in plugin has no folder to fetch into; run keelson plugin add %s", u.Plugin.Name)
		return nil
	}
	data, err := download(ctx, client, c.Source.URL)
	if err != nil {
		return exit.Failure(fmt.Errorf("%s: fetching %s: %w", at.At("url").Position(), c.Source.URL, err))
	}
	if fault := refuse(c, data, record); fault != "" {
		r.Errorf(at.At("url"), "%s %s", c.Source.URL, fault)
		return nil
	}
	sources[within] = describe(c, data)
	r.store(u.Plugin.Name, within, data)
	r.Steps = append(r.Steps, Step{"fetched", file})
	return nil
}

func describe(c *plugin.Content, data []byte) plugin.Fetched {
	f := plugin.Fetched{URL: c.Source.URL, SHA256: plugin.Checksum(string(data))}
	if text := node.UTF8(data); !bytes.Equal(text, data) {
		f.Text = plugin.Checksum(string(text))
	}
	return f
}

// refuse says what is wrong with a download, or returns "".
func refuse(c *plugin.Content, data []byte, before plugin.Fetched) string {
	switch sum, text := plugin.Checksum(string(data)), node.UTF8(data); {
	case c.Pinned() != "" && c.Pinned() != sum:
		return "has the SHA-256 " + sum + ", not that of source.sha256; check the URL, or correct the checksum"
	case c.Pinned() == "" && before.URL == c.Source.URL && before.SHA256 != sum:
		return "has changed since it was first fetched; to accept that, set source.sha256: " + sum
	case len(text) == 0:
		return "is empty; check the URL"
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return "is not text; make it a machine's file with type: binary"
	case bytes.Contains(text, []byte("PRIVATE KEY-----")):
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
		return nil, failed.Err // without the URL once more
	} else if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answers %s; check the URL, or put the file at source.path yourself", reply.Status)
	}
	return io.ReadAll(reply.Body) // the transport has limited it
}
