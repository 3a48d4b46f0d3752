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

// secretSource is an init container that fetches secrets. A pod without any such
// container mounts a Kubernetes Secret instead.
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

	strongbox := extensions.get("strongbox").withKeys("iam_role", "aws_region", "groups")
	role := strongbox.get("iam_role").text("")
	region := strongbox.get("aws_region").text("eu-west-1")
	groups := strongbox.get("groups").looseTexts()
	switch hasGroups := strongbox.get("groups").given(); {
	case role == "" && !hasGroups:
	case role == "" || !hasGroups:
		strongbox.warnf("strongbox is ignored without both iam_role and groups; add the other")
	case len(c.secrets) > 0:
		strongbox.warnf("strongbox is ignored beside extensions.secrets; list it there as a type, or remove it")
	case o.secretImages["strongbox"] == "":
		strongbox.warnf("strongbox is ignored, as the platform has no image for it; set strongbox-init-container-image under the Platform's spec.application")
	default:
		c.secrets = []secretSource{{
			kind:        "strongbox",
			parameters:  map[string]string{"AWS_REGION": region, "SECRET_GROUPS": strings.Join(groups, ",")},
			annotations: map[string]string{"iam.amazonaws.com/role": role},
		}}
	}
	if len(c.secrets) == 0 {
		c.secrets = o.defaultSecrets()
	}
	c.secretsInEnv = inEnvironment.boolean(false)
	if c.secretsInEnv && len(c.secrets) > 0 {
		c.secretsInEnv = false
		inEnvironment.warnf("secrets_in_environment is ignored, as an init container fetches the secrets; read them from %s", secretsPath)
	}
}

func readSecretSource(f field, earlier []secretSource, o *Options) secretSource {
	f.withKeys("parameters", "annotations")
	if o.secretImages[f.name] == "" {
		f.errorf("the platform has no secrets of type %s; add it to secret-init-containers under the Platform's spec.application (%s)", f.name, names.Suggest(f.name, sortedKeys(o.secretImages)))
	}
	for _, key := range []string{"parameters", "annotations"} {
		if f.get(key).node == nil {
			f.get(key).errorf("%s is required; write %s: {} for none", key, key)
		}
	}
	parameters := f.get("parameters").stringMap(func(entry field) string {
		entry.check("variable name", entry.name, validation.IsRelaxedEnvVarName)
		return entry.text("")
	})
	if _, ok := parameters["K8S_DEPLOYMENT"]; ok {
		delete(parameters, "K8S_DEPLOYMENT")
		f.get("parameters").get("K8S_DEPLOYMENT").warnf("K8S_DEPLOYMENT is always the application's name; remove it")
	}
	annotations := f.get("annotations").stringMap(func(entry field) string {
		value := readAnnotation(entry)
		for _, other := range earlier {
			if otherValue, ok := other.annotations[entry.name]; ok && otherValue != value {
				entry.errorf("the type %s gives the pod another value for %s; make them agree", other.kind, entry.name)
			}
		}
		return value
	})
	return secretSource{f.name, parameters, annotations}
}

// initContainers returns a container for each source of secrets. They all write to
// one volume. The first has the name that FIAAS gives it, and the others add a number.
func (a *app) initContainers() *yaml.Node {
	containers := node.Seq()
	for i, source := range a.secrets {
		name := secretsContainer
		if i > 0 {
			name += "-" + strconv.Itoa(i)
		}
		env := namedValues(source.parameters)
		appendItems(env, namedValue("K8S_DEPLOYMENT", a.name))
		appendItems(containers, a.withSecurityContext(node.Map(
			"name", name, "image", a.options.secretImages[source.kind], "imagePullPolicy", "IfNotPresent",
			"env", env,
			"envFrom", node.Seq(node.Map("configMapRef", optionalRef(secretsContainer))),
			"volumeMounts", node.Seq(
				writableMount(a.name+"-secret", secretsPath),
				readOnlyMount(secretsContainer+"-config", "/var/run/config/"+secretsContainer+"/"),
				readOnlyMount(a.name+"-config", configPath),
				writableMount("tmp", "/tmp")))))
	}
	return containers
}

func (a *app) secretVolumes() *yaml.Node {
	if len(a.secrets) == 0 {
		return node.Seq(node.Map("name", a.name+"-secret", "secret", node.Map("secretName", a.name, "optional", true)))
	}
	return node.Seq(a.emptyDir(a.name+"-secret"), configVolume(secretsContainer))
}
