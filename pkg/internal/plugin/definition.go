// Package plugin reads kube-aws's plugin.yaml, and renders its templates.
//
// [Enabled] returns the plugins of one place as [Instance]s, whose methods give
// their content.
package plugin

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
)

// Definition is a plugin.yaml.
type Definition struct {
	Origin   api.Origin `yaml:"-"`
	Metadata struct {
		Name        string `yaml:"name" is:"required"`
		Version     string `yaml:"version" is:"required"`
		Description string `yaml:"description"`
		// kube-aws read these two, and never used them.
		ClusterSettingsKey string `yaml:"clusterSettingsKey"`
		NodePoolSettingKey string `yaml:"nodePoolSettingKey"`
	} `yaml:"metadata" is:"required"`
	Spec struct {
		Cluster Cluster `yaml:"cluster"`
		// The config's parser hands these to verify, from here or from Cluster.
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

// Content is text, inline or in a file.
type Content struct {
	Origin   api.Origin `yaml:"-"`
	Inline   string     `yaml:"content"`
	Template string     `yaml:"template"`
	Type     string     `yaml:"type"` // "", Binary or Credential
	Source   struct {
		Path   string `yaml:"path"`
		URL    string `yaml:"url"`
		SHA256 string `yaml:"sha256"`
		// Cert and Key name a keypair.
		Cert string `yaml:"cert"`
		Key  string `yaml:"key"`
	} `yaml:"source"`
}

// The types of Content that are not text.
const (
	Binary     = "binary"
	Credential = "credential"
)

// Named is a manifest or a systemd unit.
type Named struct {
	Name string `yaml:"name"`
	Content
}

// Kubernetes holds the manifests, and the settings of Kubernetes' own programs.
type Kubernetes struct {
	Manifests []*Named `yaml:"manifests"`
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

// Flag has no dashes in its name, and a template as its value.
type Flag struct {
	Origin api.Origin `yaml:"-"`
	Name   string     `yaml:"name" is:"required"`
	Value  string     `yaml:"value"`
}

// Volume mounts a path of the host at the same path.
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

// Keypair is a certificate with its key.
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

// Stack has the parts of a CloudFormation stack, each one JSON object.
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
		Units []*Named `yaml:"units"`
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
	Permissions string `yaml:"permissions"` // as typed, since a leading zero counts
	Content
}

// Statement is one of an IAM policy.
type Statement struct {
	Origin    api.Origin `yaml:"-"`
	Effect    string     `yaml:"effect" is:"required"`
	Actions   []string   `yaml:"actions" is:"required"`
	Resources []string   `yaml:"resources" is:"required"`
}

// Read parses a plugin's definition. It returns nil after an error.
func Read(p *api.Plugin, findings *api.Findings) *Definition {
	var own api.Findings
	d := &Definition{}
	p.Definition.Decode(d, &own)
	if name := d.Metadata.Name; name != "" && name != p.Name {
		own.Errorf(d.Origin.At("metadata", "name"), "the plugin is in the folder %s; give the two the same name", p.Name)
	}
	if *findings = append(*findings, own...); own.Has(api.Error) {
		return nil
	}
	return d
}
