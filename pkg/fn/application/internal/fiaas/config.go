package fiaas

import (
	"fmt"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// config is a fiaas.yml of either version, with its defaults filled in.
type config struct {
	replicas            replicas
	ports               []port
	ingress             []ingressEntry
	liveness, readiness *yaml.Node
	requests, limits    map[string]string
	prometheus          map[string]string // the pod's annotations
	datadog             bool
	datadogTags         map[string]string
	labels, annotations byTarget
	adminAccess         bool
	secrets             []secretSource
	secretsInEnv        bool
	tls                 bool
	issuer              string
	env                 map[string]string
	command, args       []string
}

type replicas struct {
	minimum, maximum, cpuThreshold int
	singleton, autoscaled          bool
}

type port struct {
	name            string
	http            bool
	service, target int
	path            string // version 2 only
}

func readConfig(f field, o *Options) *config {
	c := &config{tls: o.tls == "default_on"}
	switch version := f.get("version"); {
	case !node.IsMap(f.node):
		f.errorf("config is required, and must be a mapping that holds a fiaas.yml; the shortest is {version: 3}")
	case version.given() && node.Value(version.node) == 3:
		c.readV3(f, o)
	case version.given() && node.Value(version.node) == 2:
		c.readV2(f, o)
	default:
		version.errorf("version must be 2 or 3, without quotes")
	}
	return c
}

var v3Keys = []string{"version", "replicas", "ports", "ingress", "healthchecks", "resources", "metrics", "labels", "annotations", "secrets_in_environment", "admin_access", "extensions"}

func (c *config) readV3(f field, o *Options) {
	f.with(v3Keys...)
	c.requests = map[string]string{"cpu": "200m", "memory": "256Mi"}
	c.limits = map[string]string{"cpu": "400m", "memory": "512Mi"}
	c.readResources(f.get("resources"))

	r := f.get("replicas").with("minimum", "maximum", "cpu_threshold_percentage", "singleton")
	c.setReplicas(r.get("minimum"), r.get("maximum").count(5, 0), r.get("cpu_threshold_percentage"))
	c.replicas.singleton = r.get("singleton").flag(true)

	for _, item := range f.get("ports").itemsOrDefault() {
		c.addPort(item.with("protocol", "name", "port", "target_port"), 8080)
	}
	c.readIngress(f.get("ingress"), o)

	style := probeStyle{thresholds: true, livePath: "/_/health", readyPath: "/_/ready"}
	if len(c.ports) > 0 {
		style.httpPort = c.ports[0].name
	}
	c.readProbes(f.get("healthchecks"), style)

	metrics := f.get("metrics").with("prometheus", "datadog")
	c.readPrometheus(metrics.get("prometheus"), "/_/metrics")
	datadog := metrics.get("datadog").with("enabled", "tags")
	c.datadog, c.datadogTags = datadog.get("enabled").flag(false), datadog.get("tags").table(field.word)
	if c.datadog && o.datadogImage == "" {
		datadog.get("enabled").errorf("Datadog needs an image; set datadog-container-image under the Platform's spec.application")
	}

	c.labels, c.annotations = readTargets(f.get("labels"), readLabel), readTargets(f.get("annotations"), readAnnotation)
	c.adminAccess = f.get("admin_access").flag(false)

	extensions := f.get("extensions").with("strongbox", "tls", "secrets", "env", "command", "args")
	c.readSecrets(extensions, f.get("secrets_in_environment"), o)
	c.readTLS(extensions.get("tls"), o)
	c.command, c.args = extensions.get("command").words(), extensions.get("args").words()
	c.env = extensions.get("env").table(func(entry field) string {
		entry.check("variable name", entry.name, validation.IsRelaxedEnvVarName)
		if o.manages(entry.name) || c.datadog && statsdEnv[entry.name] != "" {
			entry.errorf("%s is set for the application already; choose another name", entry.name)
		}
		return entry.word()
	})
}

// setReplicas needs the resources to have been read.
func (c *config) setReplicas(minimum field, maximum int, threshold field) {
	r := replicas{minimum: minimum.count(2, 0), maximum: maximum, cpuThreshold: threshold.count(50, 1), singleton: true}
	if r.minimum > maximum && minimum.given() {
		minimum.warnf("%s is above the maximum of %d replicas, and is lowered to it; raise the maximum", minimum.name, maximum)
	}
	r.minimum = min(r.minimum, maximum)
	scales := r.minimum != maximum && maximum > 1
	r.autoscaled = scales && c.requests["cpu"] != ""
	switch {
	case r.autoscaled && r.minimum == 0:
		minimum.errorf("an autoscaler cannot scale from 0; set %s to 1 or more, or the maximum to 0", minimum.name)
	case r.minimum == 0 && maximum == 1:
		minimum.warnf("no pod will run, as nothing scales from 0 to 1; set %s to 1, or the maximum to 0", minimum.name)
	case scales && !r.autoscaled:
		minimum.warnf("the autoscaler needs a CPU request, so the application stays at %d replicas; set resources.requests.cpu", r.minimum)
	}
	c.replicas = r
}

func (c *config) readResources(f field) {
	f.with("limits", "requests")
	limits, requests := f.get("limits").with("cpu", "memory"), f.get("requests").with("cpu", "memory")
	for _, name := range []string{"cpu", "memory"} {
		limit, request := limits.get(name).quantity(c.limits[name]), requests.get(name).quantity(c.requests[name])
		if limit != "" {
			c.limits[name] = limit
		}
		if request != "" {
			c.requests[name] = request
		}
		if limit == "" || request == "" {
			continue
		}
		if most := resource.MustParse(limit); most.Cmp(resource.MustParse(request)) < 0 {
			culprit := requests.get(name)
			if !culprit.given() {
				culprit = limits.get(name)
			}
			culprit.errorf("the %s request %s is above the limit %s; raise resources.limits.%[1]s, or lower resources.requests.%[1]s", name, request, limit)
		}
	}
}

func (c *config) addPort(f field, defaultTarget int) {
	p := port{
		name: f.get("name").text("http"), http: f.get("protocol").choice("http", "tcp") == "http",
		service: f.get("port").number(80, 1, math.MaxUint16), target: f.get("target_port").number(defaultTarget, 1, math.MaxUint16),
	}
	f.get("name").check("port name", p.name, validation.IsValidPortName)
	if c.portNamed(p.name) != nil {
		f.get("name").errorf("two ports are named %s; give each a name of its own", p.name)
	}
	if slices.ContainsFunc(c.ports, func(other port) bool { return other.service == p.service }) {
		f.get("port").errorf("two ports have the service port %d; give each a port of its own", p.service)
	}
	c.ports = append(c.ports, p)
}

func (c *config) portNamed(name string) *port {
	if i := slices.IndexFunc(c.ports, func(p port) bool { return p.name == name }); i >= 0 {
		return &c.ports[i]
	}
	return nil
}

// declares reports whether the container lists the port. Of several with one
// target it lists the first, because server-side apply refuses a repeat.
func (c *config) declares(p port) bool {
	return c.ports[slices.IndexFunc(c.ports, func(other port) bool { return other.target == p.target })] == p
}

// portReference returns a port's name or number.
func (f field) portReference(fallback string) any {
	if f.given() {
		if _, ok := node.Value(f.node).(int); ok {
			return f.number(1, 1, math.MaxUint16)
		}
	}
	return typed(f, fallback, "a port's name or number")
}

func (c *config) readPrometheus(f field, defaultPath string) {
	f.with("enabled", "port", "path")
	target, path := f.get("port").unquoted().portReference("http"), f.get("path").text(defaultPath)
	if !f.get("enabled").flag(true) {
		return
	}
	if name, ok := target.(string); ok {
		p := c.portNamed(name)
		if p == nil {
			f.get("port").warnf("no port is named %s, so Prometheus will not scrape the application; set prometheus.port, or prometheus.enabled: false", name)
			return
		}
		target = p.target
	}
	c.prometheus = map[string]string{"prometheus.io/scrape": "true", "prometheus.io/path": path, "prometheus.io/port": fmt.Sprint(target)}
}

func (c *config) readTLS(f field, o *Options) {
	enabled := f
	if node.IsMap(f.node) {
		enabled = f.with("enabled", "certificate_issuer").get("enabled")
		c.issuer = f.get("certificate_issuer").text("")
	}
	switch c.tls = enabled.flag(c.tls); {
	case c.tls && o.tls == "disabled":
		c.tls = false
		enabled.warnf("TLS stays off, because the platform has disabled it; set use-ingress-tls to default_off or default_on under the Platform's spec.application")
	case !c.tls && c.issuer != "" && !enabled.given():
		f.get("certificate_issuer").warnf("certificate_issuer does not turn TLS on; add enabled: true")
	}
}
