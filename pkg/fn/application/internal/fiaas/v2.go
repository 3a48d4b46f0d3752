package fiaas

import (
	"slices"
)

var (
	v2Keys = []string{"version", "replicas", "autoscaler", "ports", "host", "prometheus", "resources", "admin_access", "healthchecks"}
	// v2Dropped maps each key that FIAAS no longer reads to what happens instead.
	v2Dropped = map[string]string{
		"namespace":   "the namespace is that of the resource or its environment",
		"has_secrets": "the Secret named as the application is always mounted",
		"config":      "the ConfigMap named as the application is always mounted, and read into the environment",
	}
)

func (c *config) readV2(f field, o *Options) {
	for _, entry := range f.entries() {
		switch {
		case slices.Contains(v2Keys, entry.name):
		case v2Dropped[entry.name] != "":
			entry.warnf("%s is ignored: %s; remove it", entry.name, v2Dropped[entry.name])
		case slices.Contains(v3Keys, entry.name):
			entry.warnf("%s is ignored in version 2; move to version 3, or remove it", entry.name)
		default:
			entry.reportUnknown(v2Keys)
		}
	}
	c.requests = map[string]string{}
	c.limits = map[string]string{}
	c.readResources(f.get("resources"))

	autoscaler := f.get("autoscaler").withKeys("enabled", "min_replicas", "cpu_threshold_percentage")
	count := f.get("replicas").count(2, 0)
	c.replicas = replicas{minimum: count, maximum: count, singleton: true}
	if autoscaler.get("enabled").boolean(false) {
		c.setReplicas(autoscaler.get("min_replicas"), count, autoscaler.get("cpu_threshold_percentage"))
	}

	entry := ingressEntry{host: readHost(f.get("host"), o), source: f.get("host")}
	for i, item := range f.get("ports").itemsOrDefault() {
		c.addPort(item.withKeys("protocol", "name", "port", "target_port", "path"), 80)
		if p := &c.ports[i]; p.http {
			p.path = readPath(item.get("path"))
			entry.paths = append(entry.paths, route{p.path, p.service})
		}
	}
	if len(entry.paths) > 0 {
		c.ingress = []ingressEntry{entry}
	} else if entry.host != "" {
		entry.source.warnf("host is ignored, as no port has the protocol http; add one, or remove the host")
	}

	c.readProbes(f.get("healthchecks"), probeStyle{livePath: "/", readyPath: "/", httpPort: "http"})
	c.readPrometheus(f.get("prometheus"), "/internal-backstage/prometheus")
	c.adminAccess = f.get("admin_access").boolean(false)
	c.secrets = o.defaultSecrets()
}
