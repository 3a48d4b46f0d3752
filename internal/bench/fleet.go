package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

//go:embed app.yaml
var appTemplate string

const (
	firstTag      = "1.0.0"
	objectsPerApp = 15 // the five objects of app.yaml, in three environments
)

var environments = []struct{ name, replicas string }{{"dev", "1"}, {"staging", "2"}, {"prod", "6"}}

// fleet is one set of apps, written as delivery configs, as kustomize overlays and as a Helm chart.
type fleet struct {
	dir                string
	apps, repositories int
	// registry is the host that has the images. In each of its repositories, firstTag has the same digest.
	registry, digest string
}

func (f fleet) configs() string  { return filepath.Join(f.dir, "keelson") }
func (f fleet) overlays() string { return filepath.Join(f.dir, "kustomize") }
func (f fleet) chart() string    { return filepath.Join(f.dir, "helm") }

func appName(i int) string        { return fmt.Sprintf("app%05d", i) }
func repositoryName(i int) string { return fmt.Sprintf("fleet/image%d", i) }

func (f fleet) repository(app int) string {
	return f.registry + "/" + repositoryName(app%f.repositories)
}

// manifests returns one app's objects for one environment.
func manifests(name, namespace, replicas, image string) string {
	values := map[string]string{"name": name, "namespace": namespace, "replicas": replicas, "image": image}
	return os.Expand(appTemplate, func(key string) string { return values[key] })
}

func writeFiles(dir string, files map[string]string) error {
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (f fleet) writeConfigs() error {
	for i := range f.apps {
		if err := writeFiles(f.configs(), map[string]string{appName(i) + "/delivery.yaml": f.config(i)}); err != nil {
			return err
		}
	}
	return nil
}

// config returns an app's config, as a bare Keel config with its objects inline.
func (f fleet) config(app int) string {
	var text strings.Builder
	name := appName(app)
	fmt.Fprintf(&text, `name: %[1]s
application: %[1]s
serviceAccount: fleet
artifacts:
- name: %[2]s
  type: docker
  reference: main-image
  tagVersionStrategy: semver-tag
environments:
`, name, f.repository(app))
	for _, env := range environments {
		fmt.Fprintf(&text, "- name: %[1]s\n  locations:\n    account: %[1]s\n    regions: []\n  resources:\n", env.name)
		for object := range strings.SplitSeq(manifests(name, env.name, env.replicas, "main-image"), "---\n") {
			text.WriteString("  - kind: k8s/resource@v1\n    spec:\n")
			if strings.Contains(object, "main-image") {
				text.WriteString("      container:\n        reference: main-image\n")
			}
			fmt.Fprintf(&text, "      metadata:\n        application: %s\n      template:\n", name)
			for line := range strings.Lines(object) {
				text.WriteString("        " + line)
			}
		}
	}
	return text.String()
}

const overlayFormat = `namespace: %[1]s
resources:
- ../base
replicas:
- name: %[2]s
  count: %[3]s
images:
- name: %[4]s
  newTag: %[5]s
  digest: %[6]s
labels:
- pairs:
    app.kubernetes.io/name: %[2]s
`

func (f fleet) writeOverlays() error {
	files := map[string]string{"kustomization.yaml": "resources:\n"}
	for i := range f.apps {
		name := appName(i)
		files[name+"/base/all.yaml"] = manifests(name, "default", "1", f.repository(i))
		files[name+"/base/kustomization.yaml"] = "resources:\n- all.yaml\n"
		for _, env := range environments {
			overlay := name + "/" + env.name
			files[overlay+"/kustomization.yaml"] = fmt.Sprintf(overlayFormat, env.name, name, env.replicas, f.repository(i), firstTag, f.digest)
			files["kustomization.yaml"] += "- " + overlay + "\n"
			files["overlays.txt"] += overlay + "\n"
		}
	}
	return writeFiles(f.overlays(), files)
}

func (f fleet) writeChart() error {
	var values strings.Builder
	values.WriteString("apps:\n")
	for i := range f.apps {
		fmt.Fprintf(&values, "- name: %s\n  image: %s:%s@%s\n", appName(i), f.repository(i), firstTag, f.digest)
	}
	values.WriteString("envs:\n")
	for _, env := range environments {
		fmt.Fprintf(&values, "  %s: %s\n", env.name, env.replicas)
	}
	return writeFiles(f.chart(), map[string]string{
		"Chart.yaml":  "apiVersion: v2\nname: fleet\nversion: 1.0.0\n",
		"values.yaml": values.String(),
		"templates/all.yaml": "{{- range $app := .Values.apps }}{{- range $env, $n := $.Values.envs }}\n---\n" +
			manifests("{{ $app.name }}", "{{ $env }}", "{{ $n }}", "{{ $app.image }}") + "{{- end }}{{- end }}\n",
	})
}
