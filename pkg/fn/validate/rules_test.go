package validate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/krm"
)

func unitOf(t testing.TB, version, document string) *krm.Unit {
	t.Helper()
	roots, err := node.Parse([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	platform := api.DefaultPlatform()
	platform.KubernetesVersion = version
	return &krm.Unit{Shared: &krm.Shared{Platform: platform}, Objects: []*krm.Object{{Node: roots[0]}}}
}

// These are the cases that the comparison with one API server, in e2e, cannot reach.
func TestRulesBeyondADryRun(t *testing.T) {
	const (
		sealed  = `{apiVersion: v1, kind: Secret, metadata: {name: a}, sops: {mac: "ENC[m]"}, data: {%s: "ENC[AES256_GCM,data:%s,iv:a,tag:b,type:str]"}}`
		service = `{apiVersion: v1, kind: Service, metadata: {name: 3scale}, spec: {ports: [{port: 80}]}}`
		ingress = `{apiVersion: networking.k8s.io/v1beta1, kind: Ingress, metadata: {name: a}}`
		custom  = `{apiVersion: example.com/v1, kind: Report, metadata: {name: "%s"}, spec: {text: %s}}`
	)
	for name, c := range map[string]struct {
		version, object string
		want            api.Rule
	}{
		"ciphertext is not base64":      {"1.34", fmt.Sprintf(sealed, "a", "YWJj"), ""},
		"a sealed key":                  {"1.34", fmt.Sprintf(sealed, "a/b", "YWJj"), api.RuleName},
		"only the ciphertext is large":  {"1.34", fmt.Sprintf(sealed, "a", strings.Repeat("x", 1700<<10)), ""},
		"the sealed data is large":      {"1.34", fmt.Sprintf(sealed, "a", strings.Repeat("x", 1900<<10)), api.RuleSize},
		"a digit first":                 {"1.35", service, api.RuleName},
		"a digit first, once allowed":   {"1.36", service, ""},
		"a removed API":                 {"1.22", ingress, api.RuleRemovedAPI},
		"an API that is still served":   {"1.21", ingress, ""},
		"a name of an unknown kind":     {"1.34", fmt.Sprintf(custom, "system:A", "a"), ""},
		"an object that etcd refuses":   {"1.34", fmt.Sprintf(custom, "a", strings.Repeat("x", 1536<<10)), api.RuleSize},
		"an object that etcd can store": {"1.34", fmt.Sprintf(custom, "a", strings.Repeat("x", 1500<<10)), ""},
		"labels by an alias": {"1.34", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {selector: {matchLabels: &l {a: b}},
			template: {metadata: {labels: *l}, spec: {containers: [{name: a, image: a}]}}}}`, ""},
	} {
		u := unitOf(t, c.version, c.object)
		if err := Run(t.Context(), u); err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, f := range u.Findings {
			if f.Severity == api.Error {
				got += strings.Trim(f.Message[strings.LastIndex(f.Message, "["):], "[]")
			}
		}
		if got != string(c.want) {
			t.Errorf("%s: want the rule %q, got %v", name, c.want, u.Findings)
		}
	}
}

func BenchmarkHundredDeployments(b *testing.B) {
	u := unitOf(b, "1.34", `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {app.kubernetes.io/name: web}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: web
        image: web@sha256:0
        ports: [{name: http, containerPort: 8080}]
        env: [{name: A, value: a}, {name: B, value: b}]
        readinessProbe: {httpGet: {path: /, port: http}}
        resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {memory: 128Mi}}`)
	u.Config, u.Objects[0].Node = &api.DeliveryConfig{}, node.Canonical(u.Objects[0].Node)
	for range 99 {
		u.Objects = append(u.Objects, u.Objects[0])
	}
	b.ReportAllocs()
	for b.Loop() {
		if err := Run(b.Context(), u); err != nil || len(u.Findings) > 0 {
			b.Fatal(err, u.Findings)
		}
	}
}
