// Package machines renders the parts of plugins that Flux cannot apply: those
// for cloud-init, kubeadm, the kubelet, IAM and CloudFormation.
package machines

import (
	"bytes"
	"encoding/json"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/plugin"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Render returns the files of the plugins that run in one place. Faults go to
// the plugins' findings, and the files are complete only if there is no error.
func Render(instances []*plugin.Instance) []krm.MachineFile {
	if len(instances) == 0 {
		return nil
	}
	r := &renderer{instances: instances, Findings: instances[0].Findings}
	r.noteUnusedFields()
	r.addKubeadmConfig()
	r.addKubeProxyConfig()
	r.addStack("root", instances, func(c *plugin.Cluster) plugin.Stack { return c.CloudFormation.Stacks.Root }, nil)
	r.addStack("network", instances, func(c *plugin.Cluster) plugin.Stack { return c.CloudFormation.Stacks.Network }, nil)
	for _, g := range groups(instances) {
		forCloudFormation := r.addHostFiles(g)
		r.addStack(g.stackName, g.instances, g.stack, forCloudFormation)
		r.addIAMPolicy(g)
		r.addKubeletSettings(g)
	}
	return r.files
}

// renderer collects the machine files of one place.
type renderer struct {
	*api.Findings
	instances []*plugin.Instance
	files     []krm.MachineFile
}

// group is the machines that get the same files: a role, or a pool of workers.
type group struct {
	folder    string
	title     string // for messages
	instances []*plugin.Instance
	role      func(*plugin.Cluster) plugin.Role
	stackName string
	stack     func(*plugin.Cluster) plugin.Stack
	noKubelet bool
}

func groups(instances []*plugin.Instance) []group {
	all := []group{{
		folder: "controller", title: "the controllers", instances: instances, stackName: "controlPlane",
		role:  func(c *plugin.Cluster) plugin.Role { return c.Machine.Roles.Controller },
		stack: func(c *plugin.Cluster) plugin.Stack { return c.CloudFormation.Stacks.ControlPlane },
	}, {
		folder: "etcd", title: "the etcd machines", instances: instances, stackName: "etcd", noKubelet: true,
		role:  func(c *plugin.Cluster) plugin.Role { return c.Machine.Roles.Etcd },
		stack: func(c *plugin.Cluster) plugin.Stack { return c.CloudFormation.Stacks.Etcd },
	}}
	for _, pool := range append([]string{""}, plugin.Pools(instances)...) {
		g := group{
			folder: "worker", title: "the workers of no named pool", stackName: "nodePool",
			role:  func(c *plugin.Cluster) plugin.Role { return c.Machine.Roles.Worker },
			stack: func(c *plugin.Cluster) plugin.Stack { return c.CloudFormation.Stacks.NodePool },
		}
		if pool != "" {
			g.folder = "worker-" + pool
			g.title = "the workers of the pool " + pool
			g.stackName = "nodePool-" + pool
		}
		for _, i := range instances {
			if onPool := i.OnPool(pool); onPool != nil {
				g.instances = append(g.instances, onPool)
			}
		}
		all = append(all, g)
	}
	return all
}

func (r *renderer) noteUnusedFields() {
	for _, i := range r.instances {
		if i.Metadata.ClusterSettingsKey != "" || i.Metadata.NodePoolSettingKey != "" {
			r.Notef(i.Origin.At("metadata"), "clusterSettingsKey and nodePoolSettingKey have no effect, as in kube-aws; remove them")
		}
	}
}

// refuseKey reports text that would put a private key into the output.
func (r *renderer) refuseKey(at api.Origin, text string) {
	if plugin.HoldsPrivateKey(text) {
		r.Errorf(at, "this holds a private key, which must not be in the output; declare a keypair, and give a file source.key: KEYPAIR")
	}
}

func (r *renderer) addYAML(name, use, header string, document *yaml.Node) {
	data, err := node.Encode(document)
	r.add(name, use, append([]byte(header), data...), err)
}

func (r *renderer) addJSON(name, use string, value any) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	r.add(name, use, out.Bytes(), err)
}

// add adds a file, or reports err, the error from encoding it. use tells the user what to do with the file.
func (r *renderer) add(name, use string, data []byte, err error) {
	first := r.instances[0]
	if err != nil {
		r.Errorf(first.Resource.Origin, "writing %s: %v", name, err)
		return
	}
	r.files = append(r.files, krm.MachineFile{Place: first.Place, Name: name, Data: data, Use: use})
}

// hostPath checks a path on a machine, and returns it cleaned.
func (r *renderer) hostPath(at api.Origin, p string) string {
	if !path.IsAbs(p) || strings.ContainsAny(p, "\x00\n\r") || strings.Contains(p, "{{") {
		r.Errorf(at, "%q must be an absolute path, on one line; it is not a template", p)
	}
	return path.Clean(p)
}

// yamlList returns the entries as a YAML list.
func yamlList(entries []string) *yaml.Node {
	n := node.Seq()
	for _, entry := range entries {
		n.Content = append(n.Content, node.From(entry))
	}
	return n
}
