// Package plugin reads a plugin.yaml, in the format of kube-aws, and renders its templates.
//
// [Enabled] returns an [Instance] for each plugin that an environment enables in
// one account. The methods of an Instance render the plugin's content.
package plugin

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
)

// DefinitionFile is the name of the file in a plugin's folder that defines the plugin.
const DefinitionFile = "plugin.yaml"

// Definition is a parsed plugin.yaml.
type Definition struct {
	Origin   api.Origin `yaml:"-"`
	Metadata struct {
		Name        string `yaml:"name" is:"required"`
		Version     string `yaml:"version" is:"required"`
		Description string `yaml:"description"`
		// kube-aws accepted these two fields but never used them, and neither does Keelson.
		ClusterSettingsKey string `yaml:"clusterSettingsKey"`
		NodePoolSettingKey string `yaml:"nodePoolSettingKey"`
	} `yaml:"metadata" is:"required"`
	Spec struct {
		Cluster Cluster `yaml:"cluster"`
		// PostDeployValidate may be written here or in Cluster. The config's parser
		// turns its entries into checks, which Job renders.
		PostDeployValidate []*yaml.Node `yaml:"postDeployValidate"`
	} `yaml:"spec"`
}

// Cluster is what a plugin adds to a cluster.
type Cluster struct {
	Origin     api.Origin `yaml:"-"`
	Values     *yaml.Node `yaml:"values"`
	Kubernetes Kubernetes `yaml:"kubernetes"`
	Helm       struct {
		Releases []*Release `yaml:"releases"`
	} `yaml:"helm"`
	PKI struct {
		Keypairs []*Keypair `yaml:"keypairs"`
	} `yaml:"pki"`
	CloudFormation struct {
		Stacks struct {
			Root         Stack `yaml:"root"`
			Network      Stack `yaml:"network"`
			ControlPlane Stack `yaml:"controlPlane"`
			Etcd         Stack `yaml:"etcd"`
			NodePool     Stack `yaml:"nodePool"`
		} `yaml:"stacks"`
	} `yaml:"cloudformation"`
	Machine struct {
		Roles struct {
			Controller Role `yaml:"controller"`
			Worker     Role `yaml:"worker"`
			Etcd       Role `yaml:"etcd"`
		} `yaml:"roles"`
	} `yaml:"machine"`
	PostDeployValidate []*yaml.Node `yaml:"postDeployValidate"`
}

// Content is text that is written inline, or in the file that Source names.
type Content struct {
	Origin   api.Origin `yaml:"-"`
	Inline   string     `yaml:"content"`
	Template string     `yaml:"template"`
	Type     string     `yaml:"type"` // "" or "text", Binary, or Credential
	Source   struct {
		Path   string `yaml:"path"`
		URL    string `yaml:"url"`
		SHA256 string `yaml:"sha256"`
		// Cert and Key name a keypair, whose certificate or private key is the content.
		Cert string `yaml:"cert"`
		Key  string `yaml:"key"`
	} `yaml:"source"`
}

// The types of Content that are not text.
const (
	Binary     = "binary"
	Credential = "credential"
)

// NamedContent is a manifest, a systemd unit or a check.
type NamedContent struct {
	Name string `yaml:"name"`
	Content
}

// Kubernetes holds the manifests, and the settings of Kubernetes' own programs.
type Kubernetes struct {
	Manifests []*NamedContent `yaml:"manifests"`
	APIServer struct {
		Flags   []*Flag   `yaml:"flags"`
		Volumes []*Volume `yaml:"volumes"`
	} `yaml:"apiserver"`
	ControllerManager Component `yaml:"controllerManager"`
	KubeScheduler     Component `yaml:"kubeScheduler"`
	Kubelet           Component `yaml:"kubelet"`
	KubeProxy         struct {
		Origin api.Origin `yaml:"-"`
		Config *yaml.Node `yaml:"config"`
	} `yaml:"kubeProxy"`
}

// Component is a program that takes flags.
type Component struct {
	Flags []*Flag `yaml:"flags"`
}

// Flag is a command-line flag. Name has no leading dashes, and Value is a template.
type Flag struct {
	Origin api.Origin `yaml:"-"`
	Name   string     `yaml:"name" is:"required"`
	Value  string     `yaml:"value"`
}

// Volume mounts a path of the host into the API server's pod, at the same path.
type Volume struct {
	Origin   api.Origin `yaml:"-"`
	Name     string     `yaml:"name" is:"required"`
	Path     string     `yaml:"path" is:"required"`
	ReadOnly bool       `yaml:"readOnly"`
}

// Release is a Helm release. Repository and Namespace are Keelson's additions.
type Release struct {
	Origin     api.Origin `yaml:"-"`
	Name       string     `yaml:"name" is:"required"`
	Chart      string     `yaml:"chart" is:"required"`
	Version    string     `yaml:"version"`
	Repository string     `yaml:"repository"`
	Namespace  string     `yaml:"namespace"`
	Values     *yaml.Node `yaml:"values"`
}

// Keypair declares a certificate and its private key, which keelson plugin init makes.
type Keypair struct {
	Origin       api.Origin `yaml:"-"`
	Name         string     `yaml:"name" is:"required"`
	CommonName   string     `yaml:"commonName"`
	Organization string     `yaml:"organization"`
	DNSNames     []string   `yaml:"dnsNames"`
	IPAddresses  []string   `yaml:"ipAddresses"`
	Duration     string     `yaml:"duration" is:"required"`
	Usages       []string   `yaml:"usages"`
	Signer       string     `yaml:"signer"`
}

// Stack is what a plugin adds to a CloudFormation stack. Each field renders to one JSON object.
type Stack struct {
	Resources *Content `yaml:"resources"`
	Outputs   *Content `yaml:"outputs"`
	Tags      *Content `yaml:"tags"`
}

// Role is what the machines of one role get.
type Role struct {
	Origin  api.Origin `yaml:"-"`
	Files   []*File    `yaml:"files"`
	Systemd struct {
		Units []*NamedContent `yaml:"units"`
	} `yaml:"systemd"`
	IAM struct {
		Policy struct {
			Statements []*Statement `yaml:"statements"`
		} `yaml:"policy"`
	} `yaml:"iam"`
	Kubelet struct {
		Origin       api.Origin        `yaml:"-"`
		NodeLabels   map[string]string `yaml:"nodeLabels"`
		FeatureGates map[string]string `yaml:"featureGates"`
		Kubeconfig   string            `yaml:"kubeconfig"`
		Mounts       []string          `yaml:"mounts"`
	} `yaml:"kubelet"`
}

// File is a file on a machine.
type File struct {
	Path        string `yaml:"path" is:"required"`
	Permissions string `yaml:"permissions"` // a string, to keep the leading zero that marks octal
	Content
}

// Statement is a statement of an AWS IAM policy.
type Statement struct {
	Origin    api.Origin `yaml:"-"`
	Effect    string     `yaml:"effect" is:"required"`
	Actions   []string   `yaml:"actions" is:"required"`
	Resources []string   `yaml:"resources" is:"required"`
}

// Read parses a plugin's definition. It returns nil after an error.
func Read(p *api.Plugin, findings *api.Findings) *Definition {
	var faults api.Findings
	d := &Definition{}
	p.Definition.Decode(d, &faults)
	if name := d.Metadata.Name; name != "" && name != p.Name {
		faults.Errorf(d.Origin.At("metadata", "name"), "the plugin is in the folder %s; give the two the same name", p.Name)
	}
	*findings = append(*findings, faults...)
	if faults.Has(api.Error) {
		return nil
	}
	return d
}
