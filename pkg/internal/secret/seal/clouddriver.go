package seal

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const sealByHand = "seal the value itself with --from-env or --from-file"

var accountLists = []struct {
	kind, path string
	read       func(*account) (map[string][]byte, error)
}{
	{"git", "artifacts.gitrepo.accounts", (*account).gitValues},
	{"docker", "dockerRegistry.accounts", (*account).dockerValues},
}

// account is a git or docker login in a clouddriver.yml. That is Spinnaker's sense of the word, not a cluster.
type account struct {
	kind   string
	fields *yaml.Node
	read   func(*account) (map[string][]byte, error)
	dir    string // where relative paths start
	getenv func(string) string
}

// FromClouddriver reads the named git or docker account from a clouddriver.yml.
// It returns the kind of credential and its data, already shaped. Of several
// ways to log in to git, a token comes first, then a password, then an SSH key.
func FromClouddriver(file, name string, getenv func(string) string) (kind string, data map[string][]byte, err error) {
	accounts, err := readAccounts(file, getenv)
	if err != nil {
		return "", nil, err
	}
	found, err := findAccount(accounts, name)
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w", file, err)
	}
	if data, err = found.read(found); err == nil {
		data, err = Shape(found.kind, data)
	}
	if err != nil {
		return "", nil, fmt.Errorf("%s:%d: account %s: %w", file, found.fields.Line, name, err)
	}
	return found.kind, data, nil
}

func readAccounts(file string, getenv func(string) string) ([]*account, error) {
	text, err := files.ReadPath(file)
	if err != nil {
		return nil, err
	}
	documents, err := node.Parse(text)
	if err != nil {
		return nil, syntaxError(file, err)
	}
	var accounts []*account
	for _, document := range documents {
		if document, err = node.Expand(document); err != nil {
			return nil, syntaxError(file, err)
		}
		for _, list := range accountLists {
			for _, fields := range node.Items(property(document, list.path)) {
				accounts = append(accounts, &account{kind: list.kind, fields: fields, read: list.read, dir: filepath.Dir(file), getenv: getenv})
			}
		}
	}
	return accounts, nil
}

// syntaxError gives the line of a YAML error. It drops the parser's message if that may quote the input, and so a password.
func syntaxError(file string, err error) error {
	fault, ok := errors.AsType[*node.Error](err)
	if ok && fault.Line > 0 {
		file = fmt.Sprintf("%s:%d", file, fault.Line)
	}
	if ok && !fault.QuotesInput {
		return fmt.Errorf("%s: %s", file, fault.Message)
	}
	return fmt.Errorf("%s: not valid YAML: check the indentation, look for a repeated key, and quote values that start with a symbol", file)
}

func findAccount(accounts []*account, name string) (*account, error) {
	var found *account
	var known []string
	for _, a := range accounts {
		accountName, err := a.text("name")
		if err != nil {
			// Use the name as written, so that a fault in an unrelated account does not stop the search.
			accountName = node.Text(property(a.fields, "name"))
		}
		known = append(known, fmt.Sprintf("%s (%s)", accountName, a.kind))
		if accountName != name {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("two accounts are called %q, on lines %d (%s) and %d (%s): seal from a copy of the file that has only one",
				name, found.fields.Line, found.kind, a.fields.Line, a.kind)
		}
		found = a
	}
	switch {
	case len(accounts) == 0:
		return nil, errors.New("there are no accounts under artifacts.gitrepo.accounts or dockerRegistry.accounts: is this Clouddriver's file?")
	case found == nil:
		return nil, fmt.Errorf("there is no account %q: use one of %s", name, strings.Join(known, ", "))
	}
	return found, nil
}

// has reports whether one of the fields is written and not blank.
func (a *account) has(fields ...string) bool {
	for _, field := range fields {
		if value := property(a.fields, field); !node.IsNull(value) && (value.Kind != yaml.ScalarNode || value.Value != "") {
			return true
		}
	}
	return false
}

// text returns a field with its placeholders filled in, or "" if it is absent.
func (a *account) text(field string) (string, error) {
	value := property(a.fields, field)
	if node.IsMap(value) || node.IsSeq(value) {
		return "", fmt.Errorf("%s is not text: put it in quotes", field)
	}
	text, err := expandPlaceholders(node.Text(value), a.getenv)
	if err != nil {
		return "", fmt.Errorf("%s: %w", field, err)
	}
	for _, prefix := range []string{"encrypted:", "encryptedFile:", "configserver:", "{cipher}"} {
		if strings.HasPrefix(text, prefix) {
			return "", fmt.Errorf("%s is a reference (%s...) that only Spinnaker can follow: %s", field, prefix, sealByHand)
		}
	}
	return text, nil
}

// file returns the content of the file that a field names, or nil if it names none.
func (a *account) file(field string) ([]byte, error) {
	path, err := a.text(field)
	if path == "" {
		return nil, err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(a.dir, path)
	}
	content, err := files.ReadPath(path)
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		err = fault.Err // drop the path, which may be a secret that was pasted into the wrong field
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the file that %s names (%w): correct the path, which starts at %s unless it is absolute", field, err, a.dir)
	}
	if len(content) == 0 {
		return nil, fmt.Errorf("the file that %s names is empty: fill it, or remove the field", field)
	}
	return content, nil
}

// source says where the value of a key is written: in a field, or else in the
// file that another field names. field or fileField may be "".
type source struct{ key, field, fileField string }

// collect reads the sources, and returns the values that are not empty, by key.
func (a *account) collect(sources ...source) (map[string][]byte, error) {
	values := map[string][]byte{}
	for _, s := range sources {
		text, err := a.text(s.field)
		value := []byte(text)
		if err == nil && text == "" {
			value, err = a.file(s.fileField)
		}
		if err != nil {
			return nil, err
		}
		if len(value) > 0 {
			values[s.key] = value
		}
	}
	return values, nil
}

func (a *account) gitValues() (map[string][]byte, error) {
	token, err := a.collect(source{"token", "token", "tokenFile"})
	if err != nil || len(token) > 0 {
		return token, err
	}
	login, err := a.collect(source{"username", "username", ""}, source{"password", "password", ""})
	switch {
	case err != nil || hasAny(login, "username") && hasAny(login, "password"):
		return login, err
	case a.has("sshPrivateKey", "sshPrivateKeyFilePath"):
		return a.sshValues()
	case hasAny(login, "username"):
		login["password"] = nil // some hosts take a token as the user name
	case len(login) == 0:
		return nil, errors.New("it holds no credential: add a token, a username and password, or sshPrivateKeyFilePath")
	}
	return login, nil
}

func (a *account) sshValues() (map[string][]byte, error) {
	values, err := a.collect(
		source{"identity", "sshPrivateKey", "sshPrivateKeyFilePath"},
		source{"passphrase", "sshPrivateKeyPassphrase", ""},
		source{"known_hosts", "", "sshKnownHostsFilePath"},
	)
	switch {
	case err != nil:
		return nil, err
	case a.has("sshPrivateKeyPassphraseCmd") && !hasAny(values, "passphrase"):
		return nil, errors.New("sshPrivateKeyPassphraseCmd is never run: write sshPrivateKeyPassphrase: ${VAR}, and put the command's output in VAR")
	case !hasAny(values, "known_hosts"):
		return nil, errors.New("an SSH key is of no use to Flux without known_hosts, whatever sshTrustUnknownHosts says: " +
			"save the output of `ssh-keyscan HOST`, and name that file in sshKnownHostsFilePath")
	}
	return values, nil
}

func (a *account) dockerValues() (map[string][]byte, error) {
	if !a.has("password", "passwordFile") && a.has("dockerconfigFile") {
		return a.collect(source{dockerConfigKey, "", "dockerconfigFile"})
	}
	values, err := a.collect(
		source{"registry", "address", ""},
		source{"username", "username", ""},
		source{"password", "password", "passwordFile"},
	)
	switch {
	case err != nil:
		return nil, err
	case a.has("passwordCommand") && !hasAny(values, "password"):
		return nil, errors.New("passwordCommand is never run, and what it prints may expire: use a lasting password, or the Platform's externalSecrets")
	case !hasAny(values, "username", "password"):
		return nil, errors.New("it holds no credential: add a username and password; a public registry needs no Secret")
	case !hasAny(values, "registry"):
		return nil, errors.New("it has no address: add the registry's URL")
	}
	return values, nil
}
