package api_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/finding"
)

// seed adds the files of that name in the examples and the frozen samples.
func seed(f *testing.F, name string) {
	examples, _ := filepath.Glob("../../examples/*/" + name)
	samples, _ := filepath.Glob("../../testdata/formats/*/source/" + name)
	if len(examples) == 0 || len(samples) == 0 {
		f.Fatalf("found no %s", name)
	}
	for _, file := range slices.Concat(examples, samples) {
		data, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
}

func readConfig(data []byte) (*api.DeliveryConfig, api.Findings) {
	roots, err := node.Parse(data)
	if err != nil || len(roots) == 0 {
		return nil, nil
	}
	var findings api.Findings
	config := api.ParseConfig("delivery.yaml", roots[0], nil, &findings)
	return config, finding.Sorted(findings)
}

// A config is refused with a place in its file, or is one that later steps can
// rely on. How Windows would have saved it makes no difference.
func FuzzConfig(f *testing.F) {
	seed(f, "delivery.yaml")
	f.Add([]byte(`application: a
artifacts: [{type: docker, name: w, tag: 1.10}]
environments:
- &dev
  name: dev
  locations: {account: c}
  resources: [{kind: k8s/resource@v1, spec: {container: {reference: w}, template: {image: w}}}]
- <<: *dev
  name: prod
  constraints:
  - {type: depends-on, environment: dev, soak: PT1H}
  - {type: allowed-times, tz: UTC, windows: [{days: mon-fri, hours: 9-17}]}
  - {type: freeze, until: 2027-01-01T00:00:00Z}
`))
	f.Fuzz(func(t *testing.T, data []byte) {
		config, findings := readConfig(data)
		if config == nil {
			return
		}
		for _, finding := range findings {
			if finding.Origin.File != "delivery.yaml" || finding.Origin.Line < 1 || finding.Message == "" {
				t.Fatalf("a finding has no place or no message: %+v", finding)
			}
		}
		if utf8.Valid(data) && !bytes.ContainsAny(data, "\r\uFEFF") {
			_, again := readConfig(append([]byte("\uFEFF"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...))
			if !slices.Equal(findings, again) {
				t.Fatalf("the findings were\n%v\nand with CRLF are\n%v", findings, again)
			}
		}
		if !findings.Has(api.Error) {
			if fault := faultOf(config); fault != "" {
				t.Fatalf("accepted a config with %s", fault)
			}
		}
	})
}

// faultOf returns a broken promise of ParseConfig, or "".
func faultOf(c *api.DeliveryConfig) string {
	folders := []string{c.Name, c.Application}
	for _, a := range c.Artifacts {
		if a.Reference == "" || c.Artifact(a.Reference) != a {
			return fmt.Sprintf("the empty or repeated reference %q", a.Reference)
		}
	}
	for _, e := range c.Environments {
		folders = append(append(folders, e.Name), e.Accounts...)
		if c.Environment(e.Name) != e {
			return "a repeated environment"
		}
		for _, r := range e.Resources {
			if r.Owner() == "" || len(r.Spec.Locations.Accounts) == 0 {
				return "a resource without a function or an account"
			}
			if !r.Retired && slices.ContainsFunc(r.Needs, func(a *api.Artifact) bool { return !slices.Contains(e.Artifacts, a) }) {
				return "a resource whose artifact would never get a version"
			}
		}
		for _, k := range e.Gates(api.DependsOn) {
			if upstream := c.Environment(k.Environment); !e.Retired && (upstream == nil || upstream == e) {
				return "a depends-on that nothing can pass"
			}
		}
	}
	if i := slices.IndexFunc(folders, func(name string) bool { return name == "" || !names.IsLabel(name) }); i >= 0 {
		return fmt.Sprintf("%q as a folder's name", folders[i])
	}
	return ""
}

// readLock returns nil for a lock that is refused.
func readLock(data []byte) *api.DeliveryLock {
	roots, err := node.Parse(data)
	if err != nil || len(roots) == 0 {
		return nil
	}
	var findings api.Findings
	if lock := api.ParseLock("delivery.lock.yaml", roots[0], &findings); !findings.Has(api.Error) {
		return lock
	}
	return nil
}

func writeLock(t *testing.T, lock *api.DeliveryLock) []byte {
	t.Helper()
	root, err := lock.Node()
	if err != nil {
		t.Fatal(err)
	}
	data, err := node.Encode(root)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// A lock that is accepted can be written and read again without change, knows
// every version that runs, and is refused once it is cut short.
func FuzzLock(f *testing.F) {
	seed(f, "delivery.lock.yaml")
	for _, field := range []string{"sets: [{web: ~}]", "environments: {e: {artifacts: {web: {skipped: [~]}}}}", "environments: {e: {promotions: [~], rollout: {accounts: {a: ~}}}}"} {
		f.Add([]byte("{apiVersion: keelson.dev/v1, kind: DeliveryLock, metadata: {name: a}, spec: {" + field + ", format: 1}}"))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		lock := readLock(data)
		if lock == nil {
			return
		}
		written := writeLock(t, lock)
		again := readLock(written)
		if again == nil || !bytes.Equal(writeLock(t, again), written) {
			t.Fatalf("this lock is refused or changes when read again:\n%s", written)
		}
		for name, environment := range lock.Environments {
			for reference, track := range environment.Artifacts {
				before, after := lock.Current(name, reference), again.Current(name, reference)
				if track.Current != nil && (before == nil || after == nil || before.Image() != after.Image() || before.Snapshot != after.Snapshot) {
					t.Fatalf("%s runs %+v of %s, and after rewriting %+v", name, before, reference, after)
				}
			}
		}
		if cut := written[:len(data)%len(strings.TrimSpace(string(written)))]; readLock(cut) != nil {
			t.Fatalf("accepted a truncated lock:\n%s", cut)
		}
	})
}
