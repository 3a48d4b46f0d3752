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
	prometheus          map[string]string // the pod annotations that make Prometheus scrape it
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
	service, target int    // the Service's port number, and the container's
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
	f.withKeys(v3Keys...)
	c.requests = map[string]string{"cpu": "200m", "memory": "256Mi"}
	c.limits = map[string]string{"cpu": "400m", "memory": "512Mi"}
	c.readResources(f.get("resources"))

	r := f.get("replicas").withKeys("minimum", "maximum", "cpu_threshold_percentage", "singleton")
	c.setReplicas(r.get("minimum"), r.get("maximum").count(5, 0), r.get("cpu_threshold_percentage"))
	c.replicas.singleton = r.get("singleton").boolean(true)

	for _, item := range f.get("ports").itemsOrDefault() {
		c.addPort(item.withKeys("protocol", "name", "port", "target_port"), 8080)
	}
	c.readIngress(f.get("ingress"), o)

	style := probeStyle{hasFailureThreshold: true, livePath: "/_/health", readyPath: "/_/ready"}
	if len(c.ports) > 0 {
		style.httpPort = c.ports[0].name
	}
	c.readProbes(f.get("healthchecks"), style)

	metrics := f.get("metrics").withKeys("prometheus", "datadog")
	c.readPrometheus(metrics.get("prometheus"), "/_/metrics")
	datadog := metrics.get("datadog").withKeys("enabled", "tags")
	c.datadog = datadog.get("enabled").boolean(false)
	c.datadogTags = datadog.get("tags").stringMap(field.looseText)
	if c.datadog && o.datadogImage == "" {
		datadog.get("enabled").errorf("Datadog needs an image; set datadog-container-image under the Platform's spec.application")
	}

	c.labels = readTargets(f.get("labels"), readLabel)
	c.annotations = readTargets(f.get("annotations"), readAnnotation)
	c.adminAccess = f.get("admin_access").boolean(false)

	extensions := f.get("extensions").withKeys("strongbox", "tls", "secrets", "env", "command", "args")
	c.readSecrets(extensions, f.get("secrets_in_environment"), o)
	c.readTLS(extensions.get("tls"), o)
	c.command = extensions.get("command").looseTexts()
	c.args = extensions.get("args").looseTexts()
	c.env = extensions.get("env").stringMap(func(entry field) string {
		entry.check("variable name", entry.name, validation.IsRelaxedEnvVarName)
		if o.managesVariable(entry.name) || c.datadog && statsdEnv[entry.name] != "" {
			entry.errorf("%s is set for the application already; choose another name", entry.name)
		}
		return entry.looseText()
	})
}

// setReplicas must run after readResources, because an autoscaler needs a CPU request.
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
	f.withKeys("limits", "requests")
	limits := f.get("limits").withKeys("cpu", "memory")
	requests := f.get("requests").withKeys("cpu", "memory")
	for _, name := range []string{"cpu", "memory"} {
		limit := limits.get(name).quantity(c.limits[name])
		request := requests.get(name).quantity(c.requests[name])
		if limit != "" {
			c.limits[name] = limit
		}
		if request != "" {
			c.requests[name] = request
		}
		if limit == "" || request == "" {
			continue
		}
		if parsedLimit := resource.MustParse(limit); parsedLimit.Cmp(resource.MustParse(request)) < 0 {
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
		name:    f.get("name").text("http"),
		http:    f.get("protocol").choice("http", "tcp") == "http",
		service: f.get("port").number(80, 1, math.MaxUint16),
		target:  f.get("target_port").number(defaultTarget, 1, math.MaxUint16),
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

// containerDeclares reports whether the container lists the port. If several ports
// share a target, only the first is listed: server-side apply refuses a repeat.
func (c *config) containerDeclares(p port) bool {
	return c.ports[slices.IndexFunc(c.ports, func(other port) bool { return other.target == p.target })] == p
}

// portReference returns a port's name as a string, or its number as an int.
func (f field) portReference(fallback string) any {
	if f.given() {
		if _, ok := node.Value(f.node).(int); ok {
			return f.number(1, 1, math.MaxUint16)
		}
	}
	return readAs(f, fallback, "a port's name or number")
}

func (c *config) readPrometheus(f field, defaultPath string) {
	f.withKeys("enabled", "port", "path")
	target := f.get("port").unquoted().portReference("http")
	path := f.get("path").text(defaultPath)
	if !f.get("enabled").boolean(true) {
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
		enabled = f.withKeys("enabled", "certificate_issuer").get("enabled")
		c.issuer = f.get("certificate_issuer").text("")
	}
	c.tls = enabled.boolean(c.tls)
	switch {
	case c.tls && o.tls == "disabled":
		c.tls = false
		enabled.warnf("TLS stays off, because the platform has disabled it; set use-ingress-tls to default_off or default_on under the Platform's spec.application")
	case !c.tls && c.issuer != "" && !enabled.given():
		f.get("certificate_issuer").warnf("certificate_issuer does not turn TLS on; add enabled: true")
	}
}
