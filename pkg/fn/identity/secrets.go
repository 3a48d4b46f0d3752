package identity

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/secret"
)

// secretField is a field whose value must reach Dex without standing in git.
type secretField struct {
	written
	// owner and key name the credential that an error proposes.
	owner, key string
	// fallback is the Secret in which $VAR is a key.
	fallback string
}

// reference is such a field's mapping. Value and ValueEncrypted are KOTS's.
type reference struct {
	Credential     string     `yaml:"credential"`
	Key            string     `yaml:"key"`
	SecretKeyRef   *secretKey `yaml:"secretKeyRef"`
	ValueFrom      *valueFrom `yaml:"valueFrom"`
	Value          string     `yaml:"value"`
	ValueEncrypted string     `yaml:"valueEncrypted"`
}

var (
	// Only capitals, so that fewer passwords that start with $ pass as a variable.
	wholeVariable = regexp.MustCompile(`^\$(?:([A-Z_][A-Z0-9_]*)|\{([A-Za-z_]\w*)\})$`)
	secretKeyName = regexp.MustCompile(`^[-._a-zA-Z0-9]+$`)
)

// feed gives the pod a variable with the field's value. It reports whether the field is set.
func (d *dex) feed(variable string, field secretField) bool {
	r := reference{Value: node.Text(field.value)}
	if !node.IsNull(field.value) && field.value.Kind != yaml.ScalarNode {
		field.at.DecodeInherited(field.value, &r, &d.Findings)
	}
	forms := []bool{r.Credential != "", r.SecretKeyRef != nil, r.ValueFrom != nil, r.Value != ""}
	given := len(slices.DeleteFunc(forms, func(set bool) bool { return !set }))
	if r.ValueFrom != nil {
		r.SecretKeyRef = r.ValueFrom.SecretKeyRef
	}
	switch match := wholeVariable.FindStringSubmatch(r.Value); {
	case r.ValueEncrypted != "":
		d.Errorf(field.at, "only the KOTS installation that encrypted this can read it; %s", d.sealAdvice(field))
	case r.Value != "" && match == nil:
		d.Errorf(field.at, "this secret would be written to git in the clear; %s", d.sealAdvice(field))
	case given > 1:
		d.Errorf(field.at, "this names more than one source; keep one of credential, secretKeyRef, valueFrom and value")
	case (r.Credential == "") != (r.Key == ""):
		d.Errorf(field.at, "credential and key go together; write {credential: NAME, key: KEY}, or {secretKeyRef: {name: NAME, key: KEY}}")
	case match != nil:
		d.setFromSecret(variable, field.fallback, match[1]+match[2])
	case r.Credential != "":
		d.setFromSecret(variable, d.useCredential(field.at, r.Credential, r.Key), r.Key)
	case r.SecretKeyRef != nil:
		ref := r.SecretKeyRef
		if ref.Name != "" && !names.IsObject(ref.Name) {
			d.Errorf(ref.Origin.At("name"), "%q cannot name a Secret; use lower-case letters, digits, '-' and '.'", ref.Name)
		}
		d.checkKey(ref.Origin.At("key"), ref.Key)
		d.setFromSecret(variable, ref.Name, ref.Key)
	case node.IsMap(field.value) && len(field.value.Content) > 0 && node.Get(field.value, "value") == nil && node.Get(field.value, "valueEncrypted") == nil:
		// Falling back would hide that the field was not understood.
		d.Errorf(field.at, "this names no source; %s", d.sealAdvice(field))
	default:
		return false
	}
	return true
}

func (d *dex) checkKey(at api.Origin, key string) {
	if key != "" && (len(key) > 253 || !secretKeyName.MatchString(key)) {
		d.Errorf(at, "%q cannot be a key of a Secret; use letters, digits, '-', '_' and '.'", key)
	}
}

func (d *dex) sealAdvice(field secretField) string {
	name := names.Fit(names.Clean(d.prefix+"-"+field.owner), names.MaxLabel)
	scope := "--recipient AGE_KEY"
	if e := d.environment(); e != nil {
		scope = "--env " + e.Name
	}
	return "write {credential: " + name + ", key: " + field.key + "} instead, and run: keelson seal " + name + " " + scope +
		" --from-env " + field.key + "=" + variableName(field.owner, field.key)
}

// useCredential returns the name of a credential's Secret, which it makes on first use.
func (d *dex) useCredential(at api.Origin, name, key string) string {
	d.checkKey(at.At("key"), key)
	if !names.IsLabel(name) {
		d.Errorf(at.At("credential"), "%q cannot name a credential; use at most 63 letters, digits, '-', '_' and '.'", name)
		return ""
	}
	secretName := d.name() + "-sealed-" + name
	if !names.IsObject(secretName) {
		secretName = strings.ReplaceAll(names.Clean(secretName), ".", "-") + "-" + names.Digest(name)
	}
	sources := secret.StandIns()
	if d.source.Withheld == "" {
		source, ok := secret.Choose(d.Unit, at.At("credential"), name, d.source.Place, d.keysOf(name, key)...)
		if !ok {
			return ""
		}
		source.CheckRecipients(d.Unit, at.At("credential"), d.source.Place.Account)
		if sealed := source.Sealed; sealed != nil && node.Get(sealed.Data, key) == nil {
			var keys []string
			for k := range node.Fields(sealed.Data) {
				keys = append(keys, k.Value)
			}
			d.Errorf(at.At("key"), "%s has no key %q; seal it along with the others, or %s", sealed.Origin.File, key, names.Choices(key, keys))
		}
		sources = []secret.Source{source}
	}
	if !slices.ContainsFunc(d.credentials, func(n *yaml.Node) bool { return kube.Identify(n).Name == secretName }) {
		for _, source := range sources {
			d.credentials = append(d.credentials, source.Object(d.metadata(secretName), ""))
		}
	}
	return secretName
}

// keysOf returns all the keys that are read from a credential: sealing one alone would drop the rest.
func (d *dex) keysOf(name, known string) []string {
	keys := []string{known}
	node.Walk(d.rawConfig, func(_ string, value *yaml.Node) {
		if key := node.Text(value, "key"); key != "" && node.Text(value, "credential") == name {
			keys = append(keys, key)
		}
	})
	return names.Set(keys)
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9]+`)

func variableName(parts ...string) string {
	return "DEX_" + notInVariable.ReplaceAllString(strings.ToUpper(strings.Join(parts, "_")), "_")
}

func (d *dex) hasVariable(name string) bool {
	return slices.ContainsFunc(d.env, func(n *yaml.Node) bool { return node.Text(n, "name") == name })
}

// setVariable leaves out one that is empty.
func (d *dex) setVariable(name, value string) {
	if value != "" {
		d.env = append(d.env, node.Map("name", name, "value", value))
	}
}

func (d *dex) setFromSecret(variable, secret, key string) {
	d.env = append(d.env, node.Map("name", variable, "valueFrom", node.Map("secretKeyRef", node.Map("name", secret, "key", key))))
}
