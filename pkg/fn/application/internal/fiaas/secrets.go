package fiaas

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const secretsContainer = "fiaas-secrets-init-container"

// secretSource is an init container that fetches secrets. With none, the pod
// mounts a Kubernetes Secret.
type secretSource struct {
	kind                    string
	parameters, annotations map[string]string
}

func (o *Options) defaultSecrets() []secretSource {
	if o.secretImages["default"] == "" {
		return nil
	}
	return []secretSource{{kind: "default"}}
}

func (c *config) readSecrets(extensions, inEnvironment field, o *Options) {
	for _, f := range extensions.get("secrets").entries() {
		c.secrets = append(c.secrets, readSecretSource(f, c.secrets, o))
	}
	slices.SortFunc(c.secrets, func(a, b secretSource) int { return cmp.Compare(a.kind, b.kind) })

	box := extensions.get("strongbox").with("iam_role", "aws_region", "groups")
	role, region, groups := box.get("iam_role").text(""), box.get("aws_region").text("eu-west-1"), box.get("groups").words()
	switch hasGroups := box.get("groups").given(); {
	case role == "" && !hasGroups:
	case role == "" || !hasGroups:
		box.warnf("strongbox is ignored without both iam_role and groups; add the other")
	case len(c.secrets) > 0:
		box.warnf("strongbox is ignored beside extensions.secrets; list it there as a type, or remove it")
	case o.secretImages["strongbox"] == "":
		box.warnf("strongbox is ignored, as the platform has no image for it; set strongbox-init-container-image under the Platform's spec.application")
	default:
		c.secrets = []secretSource{{
			"strongbox",
			map[string]string{"AWS_REGION": region, "SECRET_GROUPS": strings.Join(groups, ",")},
			map[string]string{"iam.amazonaws.com/role": role},
		}}
	}
	if len(c.secrets) == 0 {
		c.secrets = o.defaultSecrets()
	}
	if c.secretsInEnv = inEnvironment.flag(false); c.secretsInEnv && len(c.secrets) > 0 {
		c.secretsInEnv = false
		inEnvironment.warnf("secrets_in_environment is ignored, as an init container fetches the secrets; read them from %s", secretsPath)
	}
}

func readSecretSource(f field, earlier []secretSource, o *Options) secretSource {
	f.with("parameters", "annotations")
	if o.secretImages[f.name] == "" {
		f.errorf("the platform has no secrets of type %s; add it to secret-init-containers under the Platform's spec.application (%s)", f.name, names.Choices(f.name, sortedKeys(o.secretImages)))
	}
	for _, key := range []string{"parameters", "annotations"} {
		if f.get(key).node == nil {
			f.get(key).errorf("%s is required; write %s: {} for none", key, key)
		}
	}
	parameters := f.get("parameters").table(func(entry field) string {
		entry.check("variable name", entry.name, validation.IsRelaxedEnvVarName)
		return entry.text("")
	})
	if _, ok := parameters["K8S_DEPLOYMENT"]; ok {
		delete(parameters, "K8S_DEPLOYMENT")
		f.get("parameters").get("K8S_DEPLOYMENT").warnf("K8S_DEPLOYMENT is always the application's name; remove it")
	}
	return secretSource{f.name, parameters, f.get("annotations").table(func(entry field) string {
		value := readAnnotation(entry)
		for _, other := range earlier {
			if theirs, ok := other.annotations[entry.name]; ok && theirs != value {
				entry.errorf("the type %s gives the pod another value for %s; make them agree", other.kind, entry.name)
			}
		}
		return value
	})}
}

// initContainers all write to one volume. The first has FIAAS's name, and the others a number too.
func (a *app) initContainers() *yaml.Node {
	containers := node.Seq()
	for i, source := range a.secrets {
		name := secretsContainer
		if i > 0 {
			name += "-" + strconv.Itoa(i)
		}
		env := namedValues(source.parameters)
		push(env, namedValue("K8S_DEPLOYMENT", a.name))
		push(containers, a.secured(node.Map(
			"name", name, "image", a.options.secretImages[source.kind], "imagePullPolicy", "IfNotPresent",
			"env", env,
			"envFrom", node.Seq(node.Map("configMapRef", optional(secretsContainer))),
			"volumeMounts", node.Seq(
				writable(a.name+"-secret", secretsPath),
				readOnly(secretsContainer+"-config", "/var/run/config/"+secretsContainer+"/"),
				readOnly(a.name+"-config", configPath),
				writable("tmp", "/tmp")))))
	}
	return containers
}

func (a *app) secretVolumes() *yaml.Node {
	if len(a.secrets) == 0 {
		return node.Seq(node.Map("name", a.name+"-secret", "secret", node.Map("secretName", a.name, "optional", true)))
	}
	return node.Seq(a.emptyDir(a.name+"-secret"), configVolume(secretsContainer))
}
