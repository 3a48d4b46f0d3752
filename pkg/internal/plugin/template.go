package plugin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/base/tmpl"
)

// RenderText renders a template, or reports why it cannot.
func (i *Instance) RenderText(at api.Origin, text string) (string, bool) {
	if !strings.Contains(text, "{{") {
		return text, true
	}
	text, err := execution{i, tmpl.NewBudget()}.run(text, "", i.templateData())
	i.report(at, err)
	return text, err == nil
}

// RenderNode returns a copy of n with each string value rendered. A string that is a single
// template action takes the type of its result. RenderNode returns nil after reporting an error.
func (i *Instance) RenderNode(at api.Origin, n *yaml.Node) *yaml.Node {
	n = node.Copy(n)
	data := i.templateData()
	ok := true
	node.WalkScalars(n, func(path []string, scalar *yaml.Node, isKey bool) {
		if isKey || !strings.Contains(scalar.Value, "{{") {
			return
		}
		var value any
		template, err := tmpl.Parse(scalar.Value, tmpl.Options{Funcs: execution{i, tmpl.NewBudget()}.functions(scalar.Value)})
		if err == nil {
			value, err = template.Value(data)
		}
		i.report(at.At(path...), err)
		*scalar = *node.From(value)
		ok = ok && err == nil
	})
	if !ok {
		return nil
	}
	return n
}

func (i *Instance) report(at api.Origin, err error) {
	if err != nil {
		i.Findings.Errorf(at, "in %s (%s): %v", i.Place.Environment, i.Place.Account, err)
	}
}

func (i *Instance) templateData() map[string]any {
	return map[string]any{
		"Values": i.values, "Config": node.Value(i.templateConfig()), "Plugins": i.otherValues,
		"Environment": i.Place.Environment, "Account": i.Place.Account, "NodePool": i.Pool,
	}
}

// execution is one rendering of a template. The templates that it inserts share its budget.
type execution struct {
	*Instance
	budget *tmpl.Budget
}

// run executes text as a template. If defined is not "", it executes only the text's {{define}} block of that name.
func (e execution) run(text, defined string, data any) (string, error) {
	template, err := tmpl.Parse(text, tmpl.Options{Funcs: e.functions(text)})
	if err == nil && defined != "" {
		template, err = template.Defined(defined)
	}
	if err != nil {
		return "", err
	}
	return template.TextWithin(e.budget, data)
}

var notInLabel = regexp.MustCompile(`[^A-Za-z0-9_.-]`)

// functions returns kube-aws's additions to Sprig. text is the calling template, in which execTemplate looks up names.
func (e execution) functions(text string) map[string]any {
	return map[string]any{
		"readFile": e.readFile,
		"insertTemplateFile": func(file string, data any) (string, error) {
			inserted, err := e.readFile(file)
			if err != nil {
				return "", err
			}
			return e.run(inserted, "", data)
		},
		"execTemplate": func(name string, data any) (string, error) { return e.run(text, name, data) },
		"checkVersion": checkVersion,
		"toJSON": func(value any) (string, error) {
			data, err := json.Marshal(value)
			return string(data), err
		},
		"fingerprint":       Checksum,
		"toLabel":           func(s string) string { return notInLabel.ReplaceAllString(s, "_") },
		"indent":            indent,
		"checkSizeLessThan": checkSize,
		"EbsOptimized":      ebsOptimized,
	}
}

func (e execution) readFile(file string) (string, error) {
	text, err := e.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; keelson plugin init makes a plugin's keypairs, and keelson import packs its files for kpt", err)
	}
	return text, err
}

func checkVersion(constraint string, version any) (bool, error) {
	allowed, err := semver.NewConstraint(constraint)
	if err != nil {
		return false, err
	}
	parsed, err := semver.NewVersion(fmt.Sprint(version))
	if err != nil {
		return false, fmt.Errorf("%q is not a version", version)
	}
	return allowed.Check(parsed), nil
}

// indent is kube-aws's version, which unlike Sprig's adds a newline after the last line.
func indent(width int, s string) (string, error) {
	const widest = 200 // the budget sees the result only after its memory is allocated
	if width < 0 || width > widest {
		return "", fmt.Errorf("indent takes 0 to %d spaces", widest)
	}
	var out strings.Builder
	for line := range strings.SplitSeq(s, "\n") {
		out.WriteString(strings.Repeat(" ", width) + line + "\n")
	}
	return out.String(), nil
}

func checkSize(limit int, s string) (string, error) {
	if len(s) >= limit {
		return "", fmt.Errorf("the text has %d bytes, and must have fewer than %d", len(s), limit)
	}
	return s, nil
}

// withoutEBSOptimisation matches the old EC2 instance types that cannot be optimised for EBS. All later types can.
var withoutEBSOptimisation = regexp.MustCompile(`^(t[12]\..*|m1\.(small|medium)|m2\.xlarge|m3\.(medium|large)|c1\.medium|(c3|r3)\.(large|8xlarge)|(i2|g2)\.8xlarge|(cc2|cr1|hs1)\..*)$`)

func ebsOptimized(instanceType string) bool { return !withoutEBSOptimisation.MatchString(instanceType) }
