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

// Dex reads field names in any case.
var (
	secretName    = regexp.MustCompile(`(?i)(secret|password|bindpw)$`)
	variable      = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	loginInURL    = regexp.MustCompile(`^\w+://[^/@]*:[^/@$][^/@]*@`)
	referenceKeys = []string{"credential", "secretKeyRef", "valueFrom", "valueEncrypted"}
)

// resolve replaces each reference below a connector's field by a variable, and
// gives the pod every variable that Dex will expand there.
func (d *dex) resolve(c *connector, field written, path []string) {
	fallback, name := d.name()+"-connectors", ""
	if len(path) > 0 {
		name = path[len(path)-1]
	}
	text := node.Text(field.value)
	isReference := slices.ContainsFunc(referenceKeys, func(key string) bool { return node.Get(field.value, key) != nil })
	isSecret := secretName.MatchString(name) && field.value.Tag != yaml.NodeTagBool
	switch {
	case name != "" && (isReference || isSecret && !wholeVariable.MatchString(text)):
		base := variableName(append([]string{"connector", c.ID}, path...)...)
		unique := base
		for i := 2; d.hasVariable(unique); i++ {
			unique = base + "_" + strconv.Itoa(i)
		}
		value := ""
		if d.feed(unique, secretField{field, c.ID, name, fallback}) {
			value = "$" + unique
		}
		*field.value = *node.String(value)
	case loginInURL.MatchString(text):
		d.Errorf(field.at, "the password in this URL would be written to git in the clear; %s", d.sealAdvice(secretField{field, c.ID, name, fallback}))
	case field.value.Kind == yaml.ScalarNode:
		for _, used := range variablesIn(text) {
			if !variable.MatchString(used) {
				d.Errorf(field.at, "Dex takes $%s as a variable, and would drop it; to keep the $, %s", used, d.sealAdvice(secretField{field, c.ID, name, fallback}))
			} else if !d.hasVariable(used) {
				d.setFromSecret(used, fallback, used)
			}
		}
	default:
		for key := range node.Fields(field.value) {
			d.resolve(c, field.get(key.Value), append(slices.Clone(path), key.Value))
		}
		for i, item := range node.Items(field.value) {
			d.resolve(c, written{field.at.Item(i), item}, append(slices.Clone(path), strconv.Itoa(i)))
		}
	}
}

// variablesIn finds them as Dex does.
func variablesIn(text string) []string {
	var found []string
	os.Expand(text, func(name string) string {
		found = append(found, name)
		return ""
	})
	return found
}

// shapes holds the fields that have one type in every connector that has them.
// Dex does not start if it is another.
var shapes = []struct {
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

func (d *dex) checkShapes(config written) {
	for key, value := range node.Fields(config.value) {
		for _, shape := range shapes {
			listed := slices.ContainsFunc(shape.fields, func(field string) bool { return strings.EqualFold(field, key.Value) })
			if listed && !node.IsNull(value) && value.ShortTag() != shape.tag {
				d.Errorf(config.at.At(key.Value), "Dex takes only %s", shape.advice)
			}
		}
	}
}
