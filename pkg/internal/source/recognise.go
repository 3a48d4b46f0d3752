package source

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
)

// These patterns tell what a file that does not parse was meant to be.
var (
	looksOurs       = regexp.MustCompile(`(?m)^(environments:|apiVersion: *["']?keelson\.dev/)|"apiVersion": *"keelson\.dev/`)
	looksOursInJSON = regexp.MustCompile(`"(environments"|keelson\.dev|fiaas\.schibsted\.io/|kots\.io/|CustomResourceDefinition")`)
	looksShared     = regexp.MustCompile(`(?m)(^kind|"kind"): *["']?(Platform|SealedCredential)\b`)
	looksTemplate   = regexp.MustCompile(`\{\{|\{%|<%`)
)

// searchedBytes is how much of a faulty file the patterns see, so that a huge one is refused at once.
const searchedBytes = 1 << 20

// LooksOurs reports whether a text is meant for Keelson, even if it does not parse.
func LooksOurs(data []byte) bool { return looksOurs.Match(data[:min(len(data), searchedBytes)]) }

// recognise returns those of a file's documents that are in one of our formats.
// expected says that the file's name, or the user, marks it as ours.
func recognise(file string, data []byte, expected bool) []Document {
	if _, generated := krmfile.ReadHeader(data); generated {
		return nil
	}
	isJSON := strings.EqualFold(path.Ext(file), ".json")
	if isJSON && !expected && !looksOursInJSON.Match(data) {
		return nil
	}
	roots, err := node.Parse(data)
	if fault, failed := errors.AsType[*node.Error](err); failed {
		data = data[:min(len(data), searchedBytes)]
		ours := expected || looksOurs.Match(data)
		if !ours && (isJSON || looksTemplate.Match(data)) {
			return nil
		}
		if !ours {
			fault.Message += krmfile.OrIgnore
		}
		return []Document{{File: file, fault: fault, faultIsShared: looksShared.Match(data) || slices.Contains(platformFiles, file)}}
	}
	var documents []Document
	for _, root := range roots {
		if fault := missingSeparator(root); fault != nil {
			return []Document{{File: file, fault: fault, faultIsShared: looksShared.Match(data)}}
		}
		if krmfile.IsOurs(root) || IsDefinition(root) || kube.FunctionFor(root) != "" || isBareConfig(file, root, expected && !IsLockFile(file)) {
			documents = append(documents, Document{File: file, Root: root})
		}
	}
	if len(documents) == 0 && expected && IsLockFile(file) {
		return []Document{{File: file, fault: emptyLock}}
	}
	return documents
}

// missingSeparator finds a document of ours that lacks the --- before it, so that the document above would hide it.
func missingSeparator(root *yaml.Node) *node.Error {
	first := 0
	for key, value := range node.Fields(root) {
		switch {
		case key.Value != "apiVersion":
		case first == 0:
			first = key.Line
		case strings.HasPrefix(value.Value, "keelson.dev/"):
			return &node.Error{Line: key.Line, Message: fmt.Sprintf(`the key "apiVersion" is repeated (first on line %d); keep one, or put --- between two documents`, first)}
		}
	}
	return nil
}

// isBareConfig tells a Keel config, even one with a slip in a key, from other
// YAML such as Helm values.
func isBareConfig(file string, root *yaml.Node, expected bool) bool {
	if !node.IsMap(root) || node.Get(root, "kind") != nil {
		return false
	}
	anyEntry := func(list string, match func(entry *yaml.Node) bool) bool {
		return slices.ContainsFunc(node.Items(node.Get(root, list)), match)
	}
	hasKeelField := node.Get(root, "application") != nil || node.Get(root, "environments") != nil || node.Get(root, "artifacts") != nil
	stem := strings.ToLower(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	if hasKeelField && (expected || stem == "delivery" || stem == "spinnaker") {
		return true
	}
	hasKeelEnvironment := anyEntry("environments", func(e *yaml.Node) bool {
		return node.IsMap(node.Get(e, "locations")) || node.IsSeq(node.Get(e, "constraints")) || node.IsSeq(node.Get(e, "verifyWith")) ||
			slices.ContainsFunc(node.Items(node.Get(e, "resources")), func(r *yaml.Node) bool { return strings.Contains(node.Text(r, "kind"), "@v") })
	})
	return hasKeelEnvironment ||
		anyEntry("artifacts", func(a *yaml.Node) bool { return node.Get(a, "tagVersionStrategy") != nil }) ||
		node.Text(root, "application") != "" && anyEntry("environments", func(e *yaml.Node) bool { return e.Kind != yaml.ScalarNode })
}
