package identity

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

var (
	// secretFieldName ignores case, as Dex does when it reads field names.
	secretFieldName = regexp.MustCompile(`(?i)(secret|password|bindpw)$`)
	validVariable   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	loginInURL      = regexp.MustCompile(`^\w+://[^/@]*:[^/@$][^/@]*@`)
	referenceKeys   = []string{"credential", "secretKeyRef", "valueFrom", "valueEncrypted"}
)

// replaceSecrets walks a connector's config from field down, and replaces each
// secret by a variable. It gives the pod every variable that Dex will expand there.
// path leads from the connector's config to field.
func (d *dex) replaceSecrets(c *connector, field located, path []string) {
	name := ""
	if len(path) > 0 {
		name = path[len(path)-1]
	}
	asSecret := secretField{located: field, owner: c.ID, key: name, defaultSecret: d.name() + "-connectors"}
	text := node.Text(field.value)
	isReference := slices.ContainsFunc(referenceKeys, func(key string) bool { return node.Get(field.value, key) != nil })
	isSecret := secretFieldName.MatchString(name) && field.value.Tag != yaml.NodeTagBool
	switch {
	case name != "" && (isReference || isSecret && !wholeVariable.MatchString(text)):
		base := variableName(append([]string{"connector", c.ID}, path...)...)
		unique := base
		for i := 2; d.hasVariable(unique); i++ {
			unique = base + "_" + strconv.Itoa(i)
		}
		value := ""
		if d.setSecretVariable(unique, asSecret) {
			value = "$" + unique
		}
		*field.value = *node.String(value)
	case loginInURL.MatchString(text):
		d.Errorf(field.at, "the password in this URL would be written to git in the clear; %s", d.sealAdvice(asSecret))
	case field.value.Kind == yaml.ScalarNode:
		for _, used := range variablesIn(text) {
			if !validVariable.MatchString(used) {
				d.Errorf(field.at, "Dex takes $%s as a variable, and would drop it; to keep the $, %s", used, d.sealAdvice(asSecret))
			} else if !d.hasVariable(used) {
				d.setFromSecret(used, asSecret.defaultSecret, used)
			}
		}
	default:
		for key := range node.Fields(field.value) {
			d.replaceSecrets(c, field.get(key.Value), append(slices.Clone(path), key.Value))
		}
		for i, item := range node.Items(field.value) {
			d.replaceSecrets(c, located{field.at.Item(i), item}, append(slices.Clone(path), strconv.Itoa(i)))
		}
	}
}

// variablesIn returns the names of the variables in text. It uses os.Expand, as Dex does.
func variablesIn(text string) []string {
	var found []string
	os.Expand(text, func(name string) string {
		found = append(found, name)
		return ""
	})
	return found
}

// fieldTypes lists the fields that have the same type in every connector that has
// them. Dex does not start if such a field has a value of another type.
var fieldTypes = []struct {
	tag, advice string
	fields      []string
}{
	{yaml.NodeTagString, "text here; write one value, in quotes", []string{
		"clientID", "issuer", "redirectURI", "baseURL", "host", "hostName", "org", "tenant", "bindDN", "rootCA", "rootCAData",
		"ssoURL", "ca", "caData", "entityIssuer", "ssoIssuer", "usernameAttr", "emailAttr", "groupsAttr",
		"tokenURL", "authorizationURL", "userInfoURL", "userIDKey", "userNameKey", "keystoneHost", "keystoneUsername", "username",
	}},
	{yaml.NodeTagBool, "true or false here; write it without quotes", []string{
		"insecureSkipEmailVerified", "insecureEnableGroups", "insecureSkipVerify", "insecureNoSSL", "insecureCA",
		"insecureSkipSignatureValidation", "startTLS", "getUserInfo", "loadAllGroups", "useLoginAsID", "onlySecurityGroups", "basicAuthUnsupported",
	}},
	{yaml.NodeTagSeq, "a list here; write it like [a, b]", []string{"scopes", "orgs", "teams", "hostedDomains", "allowedGroups", "acrValues", "rootCAs"}},
	{yaml.NodeTagMap, "a mapping of fields here", []string{"userSearch", "groupSearch", "claimMapping"}},
}

func (d *dex) checkFieldTypes(config located) {
	for key, value := range node.Fields(config.value) {
		for _, fieldType := range fieldTypes {
			listed := slices.ContainsFunc(fieldType.fields, func(field string) bool { return strings.EqualFold(field, key.Value) })
			if listed && !node.IsNull(value) && value.ShortTag() != fieldType.tag {
				d.Errorf(config.at.At(key.Value), "Dex takes only %s", fieldType.advice)
			}
		}
	}
}
