package source

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
)

// Document is a YAML document in one of our formats.
type Document struct {
	File string
	Root *yaml.Node

	// fault stands in place of Root for a file that could not be parsed.
	fault *node.Error
	// faultIsShared is set if that file seems to hold the Platform or a credential, so that it stops every config.
	faultIsShared bool
}

func (d Document) kind() string { return node.Text(d.Root, "kind") }

// isShared reports whether every config depends on the document.
func (d Document) isShared() bool {
	return d.faultIsShared || d.kind() == api.KindPlatform || d.kind() == api.KindSealedCredential
}

// parsed is a document with what parsing has made of it.
type parsed struct {
	Document
	// value is a config, lock, Platform or credential. It is nil for any other kind.
	value    any
	findings api.Findings
}

func parse(d Document, files api.Files) parsed {
	p := parsed{Document: d}
	if d.fault != nil {
		p.findings.Errorf(api.Origin{File: d.File, Line: d.fault.Line}, "%s", d.fault.Message)
		return p
	}
	at := api.Origin{File: d.File, Line: d.Root.Line}
	switch apiVersion := node.Text(d.Root, "apiVersion"); {
	case !krmfile.IsOurs(d.Root):
		p.value = api.ParseConfig(d.File, d.Root, files, &p.findings)
	case apiVersion != api.APIVersion:
		p.findings.Errorf(at.At("apiVersion"), "unknown apiVersion %q; write %s, or upgrade keelson", apiVersion, api.APIVersion)
	case d.kind() == api.KindConfig:
		p.value = api.ParseConfig(d.File, d.Root, files, &p.findings)
	case d.kind() == api.KindLock:
		p.value = api.ParseLock(d.File, d.Root, &p.findings)
	case d.kind() == api.KindPlatform:
		p.value = api.ParsePlatform(d.File, d.Root, &p.findings)
	case d.kind() == api.KindSealedCredential:
		p.value = api.ParseSealedCredential(d.File, d.Root, &p.findings)
	case d.kind() == api.KindPlugin:
		if name := node.Text(d.Root, "metadata", "name"); d.File != api.PluginFile(name) {
			p.findings.Errorf(at, "a Plugin is only found as %s; move it there", api.PluginFile(name))
		}
	case d.kind() == api.KindRender:
		api.ParseRender(d.File, d.Root, &p.findings)
	case d.kind() == "Request" || d.kind() == "Withheld":
		p.findings.Errorf(api.Origin{File: d.File}, "a kpt pipeline without emit left this file; end the pipeline with emit, and delete the file")
	default:
		kinds := []string{api.KindConfig, api.KindLock, api.KindPlatform, api.KindSealedCredential, api.KindPlugin, api.KindRender}
		p.findings.Errorf(at.At("kind"), "unknown kind %q; %s", d.kind(), names.Suggest(d.kind(), kinds))
	}
	return p
}
