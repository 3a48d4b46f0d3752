package fiaas

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// probeStyle holds the ways in which probes differ between versions 2 and 3 of fiaas.yml.
type probeStyle struct {
	hasFailureThreshold bool   // whether failure_threshold may be set
	livePath, readyPath string // the default paths
	httpPort            string // the default port of an http handler
}

var handlers = []string{"execute", "http", "tcp"}

func (c *config) readProbes(f field, style probeStyle) {
	f.withKeys("liveness", "readiness")
	liveness, readiness := f.get("liveness"), f.get("readiness")
	c.liveness = c.readProbe(liveness, style.livePath, style)
	if node.Text(c.liveness, "successThreshold") != "1" {
		liveness.get("success_threshold").errorf("success_threshold must be 1 for liveness; set it under readiness only")
	}
	if !liveness.hasEntries() || readiness.hasEntries() {
		c.readiness = c.readProbe(readiness, style.readyPath, style)
		return
	}
	// Only liveness is configured, so readiness is a copy of it.
	readiness.withKeys() // reports a value that is not a mapping
	c.readiness = node.Copy(c.liveness)
	if node.Get(c.liveness, "httpGet") != nil && !liveness.get("http").get("path").given() && style.livePath != style.readyPath {
		readiness.warnf("readiness is a copy of liveness, and so asks %s and not %s; set readiness.http.path to the one you mean", style.livePath, style.readyPath)
	}
}

func (c *config) readProbe(f field, path string, style probeStyle) *yaml.Node {
	known := slices.Concat(handlers, []string{"initial_delay_seconds", "period_seconds", "success_threshold", "timeout_seconds"})
	failures := 3
	if style.hasFailureThreshold {
		known = append(known, "failure_threshold")
		failures = f.get("failure_threshold").count(failures, 1)
	}
	f.withKeys(known...)
	return node.Merge(c.readHandler(f, path, style), node.Map(
		"initialDelaySeconds", f.get("initial_delay_seconds").count(10, 0),
		"periodSeconds", f.get("period_seconds").count(10, 1),
		"successThreshold", f.get("success_threshold").count(1, 1),
		"failureThreshold", failures,
		"timeoutSeconds", f.get("timeout_seconds").count(1, 1)))
}

func (c *config) readHandler(f field, path string, style probeStyle) *yaml.Node {
	execute := f.get("execute").withKeys("command")
	http := f.get("http").withKeys("path", "port", "http_headers")
	tcp := f.get("tcp").withKeys("port")
	chosen := ""
	for _, name := range handlers {
		if handler := f.get(name); handler.hasEntries() && chosen != "" {
			handler.warnf("a probe has one handler, so %s is ignored beside %s; remove one", name, chosen)
		} else if handler.hasEntries() {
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

func (c *config) httpHandler(f field, defaultPath, defaultPort string) *yaml.Node {
	get := node.Map("path", f.get("path").text(defaultPath), "port", c.probePort(f.get("port"), defaultPort), "scheme", "HTTP")
	headers := f.get("http_headers").stringMap(func(entry field) string {
		entry.check("header name", entry.name, validation.IsHTTPHeaderName)
		return entry.looseText()
	})
	setUnlessEmpty(get, "httpHeaders", namedValues(headers))
	return node.Map("httpGet", get)
}

func (c *config) probePort(f field, fallback string) any {
	reference := f.portReference(fallback)
	name, named := reference.(string)
	switch p := c.portNamed(name); {
	case !named:
	case !f.given() && len(c.ports) == 0:
		f.errorf("the probe needs a port, as the application has none; set port to a number")
	case p != nil && !c.containerDeclares(*p):
		return p.target // the container does not know this port by name
	case p == nil && f.check("port name", name, validation.IsValidPortName):
		f.warnf("no port is named %s, so this probe cannot succeed; set port to a port's name or number", name)
	}
	return reference
}

func readCommand(f field) []string {
	const placeholder = "true" // keeps a value of the wrong type from also being reported as empty
	words, closed := splitWords(readAs(f, placeholder, "one string, such as \"cat /tmp/ready\""))
	if !closed {
		f.errorf("command ends inside a quote or after a backslash; close it")
	} else if !f.given() || len(words) == 0 {
		f.errorf("command is empty; say what to run")
	}
	return words
}

// splitWords splits a command by a POSIX shell's quoting rules and nothing else, as
// Python's shlex does. Go's ports of shlex take '#' for a comment, or drop empty
// words. closed is false if the command ends inside a quote or after a backslash.
func splitWords(command string) (words []string, closed bool) {
	var word []rune
	var quote rune
	var inWord, escaped bool
	for _, r := range command {
		switch {
		case escaped:
			if quote == '"' && r != '"' && r != '\\' {
				word = append(word, '\\')
			}
			word = append(word, r)
			escaped = false
		case r == '\\' && quote != '\'':
			escaped = true
			inWord = true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
			inWord = true
		case quote == 0 && strings.ContainsRune(" \t\r\n", r):
			if inWord {
				words = append(words, string(word))
			}
			word = nil
			inWord = false
		default:
			word = append(word, r)
			inWord = true
		}
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, quote == 0 && !escaped
}
