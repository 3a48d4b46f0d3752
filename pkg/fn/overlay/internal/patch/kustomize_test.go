package patch

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/internal/testbed"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const objects = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {tier: front}, finalizers: [a, b]}
spec:
  replicas: 1
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}
  template:
    spec:
      containers:
      - name: app
        image: app
        args: [a, b]
        env: [{name: A, value: a}, {name: B, value: b}]
        ports: [{containerPort: 80}, {containerPort: 81}]
        volumeMounts: [{name: v, mountPath: /v}]
      - {name: proxy, image: proxy}
      tolerations: [{key: a}]
      volumes: [{name: v, emptyDir: {}}]
---
apiVersion: v1
kind: Service
metadata: {name: web-dns, namespace: other, annotations: {a/b~c: x, team: net}}
spec:
  ports: [{port: 53, protocol: TCP, name: tcp}, {port: 53, protocol: UDP, name: udp}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: sweep, namespace: shop, labels: {tier: back}}
spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: a}, {name: b, image: b}]}}}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec: {metrics: [{type: Pods}, {type: Object}]}
---
apiVersion: example.com/v1
kind: Rollout
metadata: {name: web, namespace: shop}
spec: {template: {spec: {containers: [{name: a, image: a}, {name: b, image: b}]}}}
`

const (
	web     = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, namespace: shop}\n"
	anyName = "apiVersion: v1\nkind: Any\nmetadata: {name: any}\n"
	mark    = "- {op: add, path: /spec/marked, value: true}"
	app     = "/spec/template/spec/containers/0"
)

var deployments, services = &Target{Kind: "Deployment"}, &Target{Kind: "Service"}

func pod(spec string) string { return web + "spec: {template: {spec: {" + spec + "}}}" }

func TestSameAsKustomize(t *testing.T) {
	kustomize := testbed.Tool(t, "kustomize")
	for name, c := range map[string]struct {
		patch  string
		target *Target
		fails  bool
	}{
		"scalars":           {patch: web + `spec: {replicas: 3, a: "on", b: "012", c: 0644, d: 1.5}`},
		"null":              {patch: web + "spec: {replicas: null, absent: null, new: {a: null, b: 1}}"},
		"replace a map":     {patch: web + "spec: {strategy: {$patch: replace, type: Recreate}}"},
		"delete a map":      {patch: web + "spec: {strategy: {$patch: delete}}"},
		"delete the object": {patch: web + "$patch: delete"},
		"second container":  {patch: pod("containers: [{name: proxy, image: new}]")},
		"new container":     {patch: pod("containers: [{name: new, image: new}]")},
		"delete container":  {patch: pod("containers: [{name: proxy, $patch: delete}, {name: absent, $patch: delete}]")},
		"replace a list":    {patch: pod("containers: [{$patch: replace}, {name: only}]")},
		"delete a list":     {patch: pod("volumes: [{$patch: delete}]")},
		"empty lists":       {patch: pod("volumes: [], tolerations: []")},
		"nested lists":      {patch: pod("containers: [{name: app, args: [c], env: [{name: C, value: c}, {name: B, value: x}], volumeMounts: [{name: v, mountPath: /w}]}]")},
		"list without key":  {patch: pod("tolerations: [{key: b}]")},
		"volume source":     {patch: pod("volumes: [{name: v, emptyDir: null, secret: {secretName: s}}]")},
		"new port":          {patch: pod("containers: [{name: app, ports: [{containerPort: 82}]}]")},
		"second port":       {patch: pod("containers: [{name: app, ports: [{containerPort: 81, name: x}]}]")},
		"two keys":          {patch: anyName + "spec: {ports: [{port: 53, protocol: UDP, name: x}, {port: 80, protocol: TCP}]}", target: services},
		"finalizers":        {patch: "{kind: Any, metadata: {name: any, finalizers: [c, b]}}", target: deployments},
		"CronJob":           {patch: anyName + "spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: a, image: x}]}}}}}", target: &Target{Kind: "CronJob"}},
		"autoscaling/v2":    {patch: anyName + "spec: {metrics: [{type: Resource}]}", target: &Target{Group: "autoscaling"}},
		"custom kind":       {patch: anyName + "spec: {template: {spec: {containers: [{name: a, image: x}]}}}", target: &Target{Kind: "Rollout"}},
		"documents":         {patch: web + "spec: {replicas: 2}\n---\n{apiVersion: batch/v1, kind: CronJob, metadata: {name: sweep, namespace: shop}, $patch: delete}"},
		"wrong shape":       {patch: pod("containers: {name: app}"), fails: true},
		"unknown directive": {patch: web + "spec: {$patch: remove}", fails: true},

		"whole name":  {patch: mark, target: &Target{Name: "web"}},
		"regexes":     {patch: mark, target: &Target{Name: "web.*|eep", Kind: "Service|CronJob|Rollout"}},
		"version":     {patch: mark, target: &Target{Version: "v2"}},
		"namespace":   {patch: mark, target: &Target{Namespace: "oth.*"}},
		"labels":      {patch: mark, target: &Target{LabelSelector: "tier,tier notin (back)"}},
		"annotations": {patch: mark, target: &Target{AnnotationSelector: "team=net"}},

		"add":              {patch: "- {op: add, path: " + app + "/args/-, value: z}\n- {op: add, path: " + app + "/args/1, value: '012'}", target: deployments},
		"from the end":     {patch: "- {op: add, path: " + app + "/args/-1, value: z}\n- {op: remove, path: " + app + "/env/-1}", target: deployments},
		"JSON":             {patch: "[\n\t{\"op\":\"replace\",\"path\":\"/spec/replicas\",\"value\":4}\n]", target: deployments},
		"escapes":          {patch: "- {op: remove, path: /metadata/annotations/a~1b~0c}", target: services},
		"first annotation": {patch: "- {op: add, path: /metadata/annotations/a, value: b}", target: deployments},
		"move and copy":    {patch: "- {op: move, from: " + app + "/args/0, path: " + app + "/args/1}\n- {op: copy, from: " + app + "/args, path: " + app + "/command}", target: deployments},
		"test":             {patch: "- {op: test, path: /spec/replicas, value: 1}\n- {op: test, path: /spec/absent, value: null}\n" + mark, target: deployments},
		"replace absent":   {patch: "- {op: replace, path: /spec/paused, value: true}", target: deployments},
		"rename":           {patch: "- {op: replace, path: /metadata/name, value: new}", target: deployments},
		"test fails":       {patch: "- {op: test, path: /spec/replicas, value: '1'}", target: deployments, fails: true},
		"remove absent":    {patch: "- {op: remove, path: /spec/paused}", target: deployments, fails: true},
		"absent parent":    {patch: "- {op: add, path: /spec/a/b, value: 1}", target: deployments, fails: true},
		"past the end":     {patch: "- {op: add, path: " + app + "/args/3, value: z}", target: deployments, fails: true},
		"no target":        {patch: mark, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			entry := node.Map("patch", c.patch)
			if s := c.target; s != nil {
				node.Set(entry, node.Map("group", s.Group, "version", s.Version, "kind", s.Kind, "name", s.Name, "namespace", s.Namespace,
					"labelSelector", s.LabelSelector, "annotationSelector", s.AnnotationSelector), "target")
			}
			dir := t.TempDir()
			kustomization := node.Map("resources", node.Seq("objects.yaml"), "patches", node.Seq(entry), "sortOptions", node.Map("order", "fifo"))
			for file, text := range map[string]string{"objects.yaml": objects, "kustomization.yaml": encode(t, kustomization)} {
				if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			want, theirs := exec.CommandContext(t.Context(), kustomize, "build", dir).CombinedOutput()
			got, ours := applyAll(t, objects, c.patch, c.target)
			if (theirs != nil) != c.fails || (ours != nil) != c.fails {
				t.Fatalf("our error: %v\nkustomize: %v\n%s", ours, theirs, want)
			}
			if !c.fails && node.Hash(got...) != node.Hash(parse(t, string(want))...) {
				t.Errorf("got:\n%s\nkustomize:\n%s", encode(t, got...), want)
			}
		})
	}
}

// Every list of every kind in kustomize's schema must merge by the same keys here.
func TestMergeKeysAgreeWithKustomizesSchema(t *testing.T) {
	neverApplied := regexp.MustCompile(`Review$|^(ComponentStatus|EphemeralContainers|Event|Kustomization|TokenRequest)$`)
	checked := 0
	var walk func(id kube.ID, schema *openapi.ResourceSchema, path []string)
	walk = func(id kube.ID, schema *openapi.ResourceSchema, path []string) {
		if schema == nil || slices.Contains(path, "status") || slices.Contains(path, "openAPIV3Schema") {
			return
		}
		if strings.HasSuffix(strings.Join(path, "."), "ephemeralContainers.ports") {
			return // Kubernetes gave it a key after 1.21.
		}
		if schema.Schema.Type.Contains("array") {
			strategy, want := schema.PatchStrategyAndKeyList()
			key, merged := mergeKeyOf(id, path)
			got := strings.Fields(key.field + " " + key.second)
			if merged != strings.Contains(strategy, "merge") || merged && !slices.Equal(got, want) {
				t.Errorf("%s.%s %v: merged %t by %v, want %q by %v", id.Kind, id.Group, path, merged, got, strategy, want)
			}
			if checked++; merged {
				walk(id, schema.Elements(), path)
			}
			return
		}
		for field := range schema.Schema.Properties {
			walk(id, schema.Field(field), append(slices.Clip(path), field))
		}
	}
	for _, definition := range openapi.Schema().Definitions {
		kinds, _ := definition.Extensions["x-kubernetes-group-version-kind"].([]any)
		for _, gvk := range kinds {
			fields := node.From(gvk)
			id := kube.ID{Group: node.Text(fields, "group"), Kind: node.Text(fields, "kind")}
			if !neverApplied.MatchString(id.Kind) {
				apiVersion := strings.TrimPrefix(id.Group+"/"+node.Text(fields, "version"), "/")
				walk(id, openapi.SchemaForResourceType(yaml.TypeMeta{APIVersion: apiVersion, Kind: id.Kind}), nil)
			}
		}
	}
	if checked < 300 {
		t.Errorf("only %d lists were compared", checked)
	}
}
