package api

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Job is a check: an entry of verifyWith or preDeploy.
type Job struct {
	Origin Origin `yaml:"-"`
	Type   string `yaml:"type" is:"variant"`
	// Account is the one account to run in. Without it, the Job runs in each account of its environment.
	Account string `yaml:"account"`
	// JobNamePrefix goes at the start of the generated name of the Job.
	JobNamePrefix string `yaml:"jobNamePrefix"`
	// Container may declare the references that Manifest uses. They are pinned whether or not it does.
	Container *Container `yaml:"container"`
	// Manifest is the Kubernetes Job as it was written.
	Manifest *yaml.Node `yaml:"manifest" is:"required" for:"k8s/job@v1"`
	Reach

	// Images are the artifacts whose reference is written as an image in Manifest.
	Images []*Artifact `yaml:"-"`
	// Accounts are the accounts that the Job runs in. They are set in an [Environment]'s copy of the Job.
	Accounts []string `yaml:"-"`
	// Plugin is set on a Job that comes from a plugin's postDeployValidate, and names that plugin.
	// Manifest is then the plugin's entry, with its templates not yet rendered.
	Plugin string `yaml:"-"`
}

// checkTypes lists the types that an entry of verifyWith or preDeploy may have. To add a type:
//
//  1. Give [Job] the type's fields, tagged for:"TYPE". A field with no such tag belongs to every type.
//  2. Write its jobValidator, and add a row here.
//  3. Say how it is judged, in checkTypes of pkg/internal/promotion/health. A test fails until then.
//
// pkg/fn/verify makes a Kubernetes Job of each entry that has a Manifest, and nothing of any other.
var checkTypes = []variant[jobValidator]{
	{kube.CheckJob, (*Job).checkManifest},
}

// jobValidator reports errors in the fields of one type of check, and sets the Job's Images.
type jobValidator func(*Job, *DeliveryConfig, *Findings)

func (*Job) variants() variantSet {
	return variantSet{noun: "check type", known: namesOf(checkTypes), refused: map[string]string{
		"test-container": "test-container runs only on Titus; write the check as a k8s/job@v1",
	}}
}

func (j *Job) check(c *DeliveryConfig, f *Findings, topLevel bool) {
	j.Reach.check(c, f, j.Origin, topLevel)
	if validate, known := lookUp(checkTypes, j.Type); known {
		validate(j, c, f)
	}
}

func (j *Job) checkManifest(c *DeliveryConfig, f *Findings) {
	if j.Manifest == nil {
		return
	}
	at := j.Origin.At("manifest")
	if len(node.Items(node.Get(j.Manifest, "spec", "template", "spec", "containers"))) == 0 {
		f.Errorf(at.At("spec", "template", "spec", "containers"), "the Job has no containers; add one")
	}
	checkName(f, j.Origin.At("account"), j.Account)
	j.Images = imagesIn(c, j.Manifest)
	j.Container.artifacts(c, f, j.Origin.At("container"), j.Images)
}
