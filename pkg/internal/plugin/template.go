package plugin

import (
	"crypto/sha256"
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

// Text renders a template, or reports why it cannot.
func (i *Instance) Text(at api.Origin, text string) (string, bool) {
	if !strings.Contains(text, "{{") {
		return text, true
	}
	text, err := execution{i, tmpl.NewBudget()}.run(text, "", i.data())
	i.report(at, err)
	return text, err == nil
}

// Node returns a copy of n with each string rendered; one that is a single action
// keeps its value's type. It is nil after an error.
func (i *Instance) Node(at api.Origin, n *yaml.Node) *yaml.Node {
	n, data, ok := node.Copy(n), i.data(), true
	node.Scalars(n, func(path []string, scalar *yaml.Node, isKey bool) {
		if isKey || !strings.Contains(scalar.Value, "{{") {
			return
		}
		var value any
		template, err := tmpl.Parse(scalar.Value, tmpl.Options{Funcs: execution{i, tmpl.NewBudget()}.functions(scalar.Value)})
		if err == nil {
			value, err = template.Value(data)
		}
		i.report(at.At(path...), err)
		*scalar, ok = *node.From(value), ok && err == nil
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

func (i *Instance) data() map[string]any {
	return map[string]any{
		"Values": i.values, "Config": node.Value(i.Config()), "Plugins": i.others,
		"Environment": i.Place.Environment, "Account": i.Place.Account, "NodePool": i.Pool,
	}
}

// execution is a template with those that it inserts, which share one budget.
type execution struct {
	*Instance
	budget *tmpl.Budget
}

// run executes a text, or only the template of that name which it defines.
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

// functions returns kube-aws's additions to Sprig, for the template with that text.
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
		"fingerprint":       func(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) },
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

// indent differs from Sprig's: it ends the last line too.
func indent(width int, s string) (string, error) {
	const widest = 200 // the result is measured only once it is made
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

// Every EC2 type since these can be optimised for EBS.
var withoutEBSOptimisation = regexp.MustCompile(`^(t[12]\..*|m1\.(small|medium)|m2\.xlarge|m3\.(medium|large)|c1\.medium|(c3|r3)\.(large|8xlarge)|(i2|g2)\.8xlarge|(cc2|cr1|hs1)\..*)$`)

func ebsOptimized(instanceType string) bool { return !withoutEBSOptimisation.MatchString(instanceType) }
