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

// secretField is a field whose value must reach Dex without being written to git.
type secretField struct {
	located
	// owner and key make up the credential that an error message suggests sealing.
	owner, key string
	// defaultSecret is the Secret whose key VAR is read if the field says $VAR.
	defaultSecret string
}

// secretSpec is a secretField that is written as a mapping. Value and
// ValueEncrypted are the forms that KOTS uses.
type secretSpec struct {
	Credential     string     `yaml:"credential"`
	Key            string     `yaml:"key"`
	SecretKeyRef   *secretKey `yaml:"secretKeyRef"`
	ValueFrom      *valueFrom `yaml:"valueFrom"`
	Value          string     `yaml:"value"`
	ValueEncrypted string     `yaml:"valueEncrypted"`
}

var (
	// wholeVariable matches a value that is only $VAR or ${VAR}. The first form must be
	// in capitals, so that fewer passwords that start with $ pass as a variable.
	wholeVariable = regexp.MustCompile(`^\$(?:([A-Z_][A-Z0-9_]*)|\{([A-Za-z_]\w*)\})$`)
	secretKeyName = regexp.MustCompile(`^[-._a-zA-Z0-9]+$`)
)

// setSecretVariable gives the pod a variable that reads the field's value from a
// Secret. It returns false if the field is not set, and true even after an error.
func (d *dex) setSecretVariable(variable string, field secretField) bool {
	r := secretSpec{Value: node.Text(field.value)}
	if !node.IsNull(field.value) && field.value.Kind != yaml.ScalarNode {
		field.at.DecodeInherited(field.value, &r, &d.Findings)
	}
	forms := []bool{r.Credential != "", r.SecretKeyRef != nil, r.ValueFrom != nil, r.Value != ""}
	formCount := len(slices.DeleteFunc(forms, func(set bool) bool { return !set }))
	hasEntries := node.IsMap(field.value) && len(field.value.Content) > 0
	hasKOTSKey := node.Get(field.value, "value") != nil || node.Get(field.value, "valueEncrypted") != nil
	if r.ValueFrom != nil {
		r.SecretKeyRef = r.ValueFrom.SecretKeyRef
	}
	switch match := wholeVariable.FindStringSubmatch(r.Value); {
	case r.ValueEncrypted != "":
		d.Errorf(field.at, "only the KOTS installation that encrypted this can read it; %s", d.sealAdvice(field))
	case r.Value != "" && match == nil:
		d.Errorf(field.at, "this secret would be written to git in the clear; %s", d.sealAdvice(field))
	case formCount > 1:
		d.Errorf(field.at, "this names more than one source; keep one of credential, secretKeyRef, valueFrom and value")
	case (r.Credential == "") != (r.Key == ""):
		d.Errorf(field.at, "credential and key go together; write {credential: NAME, key: KEY}, or {secretKeyRef: {name: NAME, key: KEY}}")
	case match != nil:
		d.setFromSecret(variable, field.defaultSecret, match[1]+match[2])
	case r.Credential != "":
		d.setFromSecret(variable, d.useCredential(field.at, r.Credential, r.Key), r.Key)
	case r.SecretKeyRef != nil:
		ref := r.SecretKeyRef
		if ref.Name != "" && !names.IsObject(ref.Name) {
			d.Errorf(ref.Origin.At("name"), "%q cannot name a Secret; use lower-case letters, digits, '-' and '.'", ref.Name)
		}
		d.checkKey(ref.Origin.At("key"), ref.Key)
		d.setFromSecret(variable, ref.Name, ref.Key)
	case hasEntries && !hasKOTSKey:
		// Using the default Secret would hide that the field was not understood.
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

// sealAdvice returns the end of an error message, which says how to seal the field's value.
func (d *dex) sealAdvice(field secretField) string {
	name := names.TruncateUnique(names.Clean(d.prefix+"-"+field.owner), names.MaxLabel)
	scope := "--recipient AGE_KEY"
	if e := d.environment(); e != nil {
		scope = "--env " + e.Name
	}
	return "write {credential: " + name + ", key: " + field.key + "} instead, and run: keelson seal " + name + " " + scope +
		" --from-env " + field.key + "=" + variableName(field.owner, field.key)
}

// useCredential returns the name of a credential's Secret, and adds that Secret to
// Dex's objects on first use. It returns "" if the credential cannot be found.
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
		source, ok := secret.Choose(d.Unit, at.At("credential"), name, d.source.Place, d.keysReadFrom(name, key)...)
		if !ok {
			return ""
		}
		source.CheckRecipients(d.Unit, at.At("credential"), d.source.Place.Account)
		if sealed := source.Sealed; sealed != nil && node.Get(sealed.Data, key) == nil {
			var keys []string
			for sealedKey := range node.Fields(sealed.Data) {
				keys = append(keys, sealedKey.Value)
			}
			d.Errorf(at.At("key"), "%s has no key %q; seal it along with the others, or %s", sealed.Origin.File, key, names.Suggest(key, keys))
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

// keysReadFrom returns all the keys that Dex reads from a credential. Advice to
// seal it must list them all, because sealing one key alone would drop the rest.
func (d *dex) keysReadFrom(name, known string) []string {
	keys := []string{known}
	node.Walk(d.rawConfig, func(_ string, value *yaml.Node) {
		if key := node.Text(value, "key"); key != "" && node.Text(value, "credential") == name {
			keys = append(keys, key)
		}
	})
	return names.SortedUnique(keys)
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9]+`)

func variableName(parts ...string) string {
	return "DEX_" + notInVariable.ReplaceAllString(strings.ToUpper(strings.Join(parts, "_")), "_")
}

func (d *dex) hasVariable(name string) bool {
	return slices.ContainsFunc(d.env, func(n *yaml.Node) bool { return node.Text(n, "name") == name })
}

// setVariable gives the pod a variable, unless its value is empty.
func (d *dex) setVariable(name, value string) {
	if value != "" {
		d.env = append(d.env, node.Map("name", name, "value", value))
	}
}

func (d *dex) setFromSecret(variable, secretName, key string) {
	d.env = append(d.env, node.Map("name", variable, "valueFrom", node.Map("secretKeyRef", node.Map("name", secretName, "key", key))))
}
