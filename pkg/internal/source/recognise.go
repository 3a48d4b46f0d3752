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

var (
	looksOurs       = regexp.MustCompile(`(?m)^(environments:|apiVersion: *["']?keelson\.dev/)|"apiVersion": *"keelson\.dev/`)
	looksOursInJSON = regexp.MustCompile(`"(environments"|keelson\.dev|fiaas\.schibsted\.io/|kots\.io/|CustomResourceDefinition")`)
	looksShared     = regexp.MustCompile(`(?m)(^kind|"kind"): *["']?(Platform|SealedCredential)\b`)
	looksTemplate   = regexp.MustCompile(`\{\{|\{%|<%`)
)

// searched is how much of a faulty file the patterns see, so that a huge one is refused at once.
const searched = 1 << 20

// LooksOurs reports whether a text is meant for Keelson, even if it does not parse.
func LooksOurs(data []byte) bool { return looksOurs.Match(data[:min(len(data), searched)]) }

// readFile returns a file's documents of our formats. expected says that its
// name or the user marks it as ours.
func readFile(file string, data []byte, expected bool) []Document {
	if _, generated := krmfile.ReadHeader(data); generated {
		return nil
	}
	isJSON := strings.EqualFold(path.Ext(file), ".json")
	if isJSON && !expected && !looksOursInJSON.Match(data) {
		return nil
	}
	roots, err := node.Parse(data)
	if fault, failed := errors.AsType[*node.Error](err); failed {
		data = data[:min(len(data), searched)]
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
		if fault := runTogether(root); fault != nil {
			return []Document{{File: file, fault: fault, faultIsShared: looksShared.Match(data)}}
		}
		if krmfile.IsOurs(root) || IsDefinition(root) || kube.FunctionFor(root) != "" || isBareConfig(file, root, expected && !isLockFile(file)) {
			documents = append(documents, Document{File: file, Root: root})
		}
	}
	// Left unnoticed, an emptied lock would be started afresh, without its vetoes.
	if len(documents) == 0 && expected && isLockFile(file) {
		return []Document{{File: file, fault: &node.Error{Line: 1, Message: "this lock is empty or truncated; restore it from git"}}}
	}
	return documents
}

// runTogether finds a document of ours that the one before it would hide.
func runTogether(root *yaml.Node) *node.Error {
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
