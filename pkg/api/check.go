package api

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// Job is an entry of verifyWith or preDeploy.
type Job struct {
	Origin        Origin     `yaml:"-"`
	Type          string     `yaml:"type" is:"variant"`
	Account       string     `yaml:"account"`
	JobNamePrefix string     `yaml:"jobNamePrefix"`
	Container     *Container `yaml:"container"`
	Manifest      *yaml.Node `yaml:"manifest" is:"required"`
	Reach

	// Images are the artifacts whose reference stands as an image in Manifest.
	Images []*Artifact `yaml:"-"`
	// Accounts are those that it runs in.
	Accounts []string `yaml:"-"`
	// Plugin names the plugin whose postDeployValidate has it. Manifest is then
	// that entry, not yet rendered.
	Plugin string `yaml:"-"`
}

// checkTypes lists the types that an entry of verifyWith or preDeploy may have, each with what checks its fields.
// How a type is judged is in the table of the same name in pkg/internal/promotion/health.
var checkTypes = []variant[func(*Job, *DeliveryConfig, *Findings)]{
	{kube.CheckJob, (*Job).checkManifest},
}

func (*Job) variants() variantSet {
	return variantSet{"check type", namesOf(checkTypes), map[string]string{
		"test-container": "test-container runs only on Titus; write the check as a k8s/job@v1",
	}}
}

func (j *Job) check(c *DeliveryConfig, f *Findings, atTop bool) {
	j.Reach.check(c, f, j.Origin, atTop)
	if check, known := lookUp(checkTypes, j.Type); known {
		check(j, c, f)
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
