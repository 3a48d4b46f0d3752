package fiaas

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// probeStyle is what the config's versions differ in.
type probeStyle struct {
	thresholds          bool // there is a failure_threshold
	livePath, readyPath string
	httpPort            string
}

var handlers = []string{"execute", "http", "tcp"}

func (c *config) readProbes(f field, style probeStyle) {
	f.with("liveness", "readiness")
	liveness, readiness := f.get("liveness"), f.get("readiness")
	c.liveness = c.readProbe(liveness, style.livePath, style)
	if node.Text(c.liveness, "successThreshold") != "1" {
		liveness.get("success_threshold").errorf("success_threshold must be 1 for liveness; set it under readiness only")
	}
	if !liveness.filled() || readiness.filled() {
		c.readiness = c.readProbe(readiness, style.readyPath, style)
		return
	}
	readiness.with() // only its shape is left to check
	c.readiness = node.Copy(c.liveness)
	if node.Get(c.liveness, "httpGet") != nil && !liveness.get("http").get("path").given() && style.livePath != style.readyPath {
		readiness.warnf("readiness is a copy of liveness, and so asks %s and not %s; set readiness.http.path to the one you mean", style.livePath, style.readyPath)
	}
}

func (c *config) readProbe(f field, path string, style probeStyle) *yaml.Node {
	known := slices.Concat(handlers, []string{"initial_delay_seconds", "period_seconds", "success_threshold", "timeout_seconds"})
	failures := 3
	if style.thresholds {
		known, failures = append(known, "failure_threshold"), f.get("failure_threshold").count(failures, 1)
	}
	f.with(known...)
	return node.Merge(c.readHandler(f, path, style), node.Map(
		"initialDelaySeconds", f.get("initial_delay_seconds").count(10, 0),
		"periodSeconds", f.get("period_seconds").count(10, 1),
		"successThreshold", f.get("success_threshold").count(1, 1),
		"failureThreshold", failures,
		"timeoutSeconds", f.get("timeout_seconds").count(1, 1)))
}

func (c *config) readHandler(f field, path string, style probeStyle) *yaml.Node {
	execute, http, tcp := f.get("execute").with("command"), f.get("http").with("path", "port", "http_headers"), f.get("tcp").with("port")
	chosen := ""
	for _, name := range handlers {
		if handler := f.get(name); handler.filled() && chosen != "" {
			handler.warnf("a probe has one handler, so %s is ignored beside %s; remove one", name, chosen)
		} else if handler.filled() {
			chosen = name
		}
	}
	var first port
	if len(c.ports) > 0 {
		first = c.ports[0]
	}
	switch {
	case chosen == "execute":
		return node.Map("exec", node.Map("command", textList(readCommand(execute.get("command")))))
	case chosen == "http":
		return c.httpHandler(http, path, style.httpPort)
	case chosen == "tcp":
		return node.Map("tcpSocket", node.Map("port", c.probePort(tcp.get("port"), first.name)))
	case len(c.ports) != 1:
		f.errorf("the %s probe needs execute, http or tcp, as there are %d ports and not exactly one to probe", f.name, len(c.ports))
		return nil
	case !first.http:
		return node.Map("tcpSocket", node.Map("port", first.name))
	}
	if tcp.given() {
		tcp.warnf("an empty tcp is ignored, and the probe uses HTTP; set tcp.port")
	}
	return c.httpHandler(http, cmp.Or(first.path, path), first.name)
}

func (c *config) httpHandler(f field, path, port string) *yaml.Node {
	get := node.Map("path", f.get("path").text(path), "port", c.probePort(f.get("port"), port), "scheme", "HTTP")
	headers := f.get("http_headers").table(func(entry field) string {
		entry.check("header name", entry.name, validation.IsHTTPHeaderName)
		return entry.word()
	})
	put(get, "httpHeaders", namedValues(headers))
	return node.Map("httpGet", get)
}

func (c *config) probePort(f field, fallback string) any {
	reference := f.portReference(fallback)
	name, named := reference.(string)
	switch p := c.portNamed(name); {
	case !named:
	case !f.given() && len(c.ports) == 0:
		f.errorf("the probe needs a port, as the application has none; set port to a number")
	case p != nil && !c.declares(*p):
		return p.target
	case p == nil && f.check("port name", name, validation.IsValidPortName):
		f.warnf("no port is named %s, so this probe cannot succeed; set port to a port's name or number", name)
	}
	return reference
}

func readCommand(f field) []string {
	const placeholder = "true" // so that a wrong type is reported once
	words, closed := splitWords(typed(f, placeholder, "one string, such as \"cat /tmp/ready\""))
	if !closed {
		f.errorf("command ends inside a quote or after a backslash; close it")
	} else if !f.given() || len(words) == 0 {
		f.errorf("command is empty; say what to run")
	}
	return words
}

// splitWords splits by a POSIX shell's quoting and nothing else, as Python's
// shlex does. Go's ports of it take '#' for a comment, or drop empty words.
func splitWords(command string) (words []string, closed bool) {
	var word []rune
	var quote rune
	var started, escaped bool
	for _, r := range command {
		switch {
		case escaped:
			if quote == '"' && r != '"' && r != '\\' {
				word = append(word, '\\')
			}
			word, escaped = append(word, r), false
		case r == '\\' && quote != '\'':
			escaped, started = true, true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, started = r, true
		case quote == 0 && strings.ContainsRune(" \t\r\n", r):
			if started {
				words = append(words, string(word))
			}
			word, started = nil, false
		default:
			word, started = append(word, r), true
		}
	}
	if started {
		words = append(words, string(word))
	}
	return words, quote == 0 && !escaped
}
