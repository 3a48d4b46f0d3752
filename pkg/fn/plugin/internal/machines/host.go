package machines

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

// host has the files and systemd units of a group's machines, sorted by how they get there.
type host struct {
	claims
	written    []file   // written by cloud-init
	downloaded []file   // downloaded by a command that cloud-init runs
	secret     []file   // copied from Secrets by the user's provisioner
	units      []string // started by cloud-init
	init       cfnInit
}

// addHostFiles adds a group's cloud-config and its list of secret files. It returns
// the files and units that only CloudFormation can resolve.
func (r *renderer) addHostFiles(g group) cfnInit {
	h := &host{claims: newClaims(g.title), init: cfnInit{}}
	for _, i := range g.instances {
		role := g.role(&i.Spec.Cluster)
		for _, given := range role.Files {
			if f, ok := r.file(i, given); ok {
				h.addFile(i, given.Origin, f)
			}
		}
		for _, unit := range role.Systemd.Units {
			r.addUnit(h, i, unit)
		}
	}
	r.addCloudConfig(g, h)
	r.addSecretFiles(g, h.secret)
	return h.init
}

// addFile adds a file unless its path is already claimed.
func (h *host) addFile(i *plugin.Instance, at api.Origin, f file) {
	if !h.claim(i, at, "the file "+f.path, f) {
		return
	}
	switch {
	case f.url != "":
		h.downloaded = append(h.downloaded, f)
	case f.secret.name != "":
		h.secret = append(h.secret, f)
	case hasExpression(f.text):
		h.init.addFile(i.Plugin.Name, f)
	default:
		h.written = append(h.written, f)
	}
}

func hasExpression(text string) bool {
	return slices.ContainsFunc(plugin.SplitExpressions(text), func(part any) bool {
		_, isExpression := part.(json.RawMessage)
		return isExpression
	})
}

var unitName = regexp.MustCompile(`^\w[\w:.@\\-]*\.(service|socket|timer|path|mount|automount|swap|target|slice)$`)

func (r *renderer) addUnit(h *host, i *plugin.Instance, unit *plugin.NamedContent) {
	if !unitName.MatchString(unit.Name) {
		r.Errorf(unit.Origin.At("name"), "a unit needs a name like agent.service, not %q; a drop-in goes under files", unit.Name)
		return
	}
	text, ok := r.text(i, &unit.Content)
	if !ok {
		return
	}
	// A unit with only a name is already on the machine, so it needs no file and is only started.
	if i.SourceFile(&unit.Content)+unit.Inline+unit.Template != "" {
		if strings.TrimSpace(text) == "" {
			r.Notef(unit.Origin, "%s renders to nothing for %s, and is left out", unit.Name, h.scope)
			return
		}
		if !h.claim(i, unit.Origin, "the unit "+unit.Name, text) {
			return
		}
		h.addFile(i, unit.Origin, file{path: "/etc/systemd/system/" + unit.Name, mode: "0644", text: text})
	}
	switch {
	case strings.Contains(unit.Name, "@."):
		r.Notef(unit.Origin, "%s is a template, which systemd cannot start; list its instances as units with only a name", unit.Name)
	case hasExpression(text):
		h.init.addUnit(i.Plugin.Name, unit.Name)
	case !slices.Contains(h.units, unit.Name):
		h.units = append(h.units, unit.Name)
	}
}

func (r *renderer) addCloudConfig(g group, h *host) {
	config, written := node.Map(), node.Seq()
	for _, f := range h.written {
		written.Content = append(written.Content, node.Map("path", f.path, "permissions", f.mode, "content", f.text))
	}
	if len(h.written) > 0 {
		node.Set(config, written, "write_files")
	}
	// cloud-init joins the commands into one script, which without "exit 1" would go on after a failure.
	var commands []string
	for _, f := range h.downloaded {
		commands = append(commands, downloadCommand(f)+" || exit 1")
	}
	if len(h.units) > 0 {
		commands = append(commands, startCommand(h.units...)+" || exit 1")
	}
	if len(commands) > 0 {
		node.Set(config, yamlList(commands), "runcmd")
	}
	if len(config.Content) == 0 {
		return
	}
	head := "#cloud-config\n"
	for _, f := range h.secret {
		head += "# Not here, but in " + secretFilesName + ": " + node.Quote(f.path) + ", from the Secret " + secretNamespace + "/" + f.secret.name + "\n"
	}
	r.addYAML(g.folder+"/cloud-config.yaml", "cloud-init: user data for "+g.title, head, config)
}

// downloadCommand returns a shell command that moves the file into place only once it is complete and checked.
func downloadCommand(f file) string {
	partial := escape.ShellWord(f.path + ".download")
	steps := []string{"mkdir -p " + escape.ShellWord(path.Dir(f.path)), "curl -fsSLg --retry 5 -o " + partial + " " + escape.ShellWord(f.url)}
	if f.sha256 != "" {
		steps = append(steps, "echo "+escape.ShellWord(f.sha256+"  "+f.path+".download")+" | sha256sum -c -")
	}
	return strings.Join(append(steps, "chmod "+f.mode+" "+partial, "mv -f "+partial+" "+escape.ShellWord(f.path)), " && ")
}

// startCommand returns a shell command that starts units. The command does not wait for
// them, since a unit may itself be waiting for cloud-init to end.
func startCommand(units ...string) string {
	command := "systemctl daemon-reload && systemctl enable --now --no-block"
	for _, unit := range units {
		command += " " + escape.ShellWord(unit)
	}
	return command
}

const secretFilesName = "secret-files.yaml"

func (r *renderer) addSecretFiles(g group, files []file) {
	if len(files) == 0 {
		return
	}
	entries := node.Seq()
	for _, f := range files {
		entries.Content = append(entries.Content, node.Map("path", f.path, "permissions", f.mode,
			"secretKeyRef", node.Map("namespace", secretNamespace, "name", f.secret.name, "key", f.secret.key)))
	}
	r.addYAML(g.folder+"/"+secretFilesName, "your provisioner: copy each Secret's key to its path on "+g.title, "", node.Map("files", entries))
}
