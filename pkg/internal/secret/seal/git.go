package seal

import (
	"crypto/x509"
	"errors"
	"slices"

	"golang.org/x/crypto/ssh"
)

// tokenUser is the user name stored with a token. Flux needs a user name, and git hosts ignore it.
const tokenUser = "token-user"

var githubAppKeys = []string{"githubAppID", "githubAppInstallationID", "githubAppInstallationOwner", "githubAppPrivateKey", "githubAppBaseURL"}

// gitVocabulary has the keys that Flux reads from a GitRepository's Secret.
var gitVocabulary = vocabulary{
	kind: "git",
	keys: slices.Concat([]string{
		"username", "password", "bearerToken", "identity", "identity.pub", "known_hosts", "ca.crt", "caFile", "tls.crt", "tls.key",
	}, githubAppKeys),
	aliases: map[string]string{
		"token":                   "password",
		"passphrase":              "password",
		"sshPrivateKeyPassphrase": "password",
		"sshPrivateKey":           "identity",
		"knownHosts":              "known_hosts",
	},
	oneLine: []string{"username", "password", "bearerToken", "githubAppID", "githubAppInstallationID", "githubAppInstallationOwner", "githubAppBaseURL"},
}

func shapeGit(given map[string][]byte) (map[string][]byte, error) {
	data, err := gitVocabulary.translate(given)
	if err != nil {
		return nil, err
	}
	has := func(keys ...string) bool { return hasAny(data, keys...) }
	if hasAny(given, "token") && !has("username") {
		data["username"] = []byte(tokenUser)
	}
	completeGitHubApp := has("githubAppID") && has("githubAppPrivateKey") && has("githubAppInstallationID", "githubAppInstallationOwner")
	switch {
	case len(data) == 0:
		err = errors.New("a git credential needs a token, a username and password, or an sshPrivateKey and knownHosts")
	case has("identity") && (hasAny(given, "token") || has("bearerToken") || has(githubAppKeys...)):
		err = errors.New("an SSH key cannot share a Secret with a token or a GitHub App: keep the one that fits the repository's URL")
	case has("identity") && !has("known_hosts"):
		err = errors.New("an SSH key is of no use to Flux without the host's key: add knownHosts, as `ssh-keyscan HOST` prints it")
	case has("identity"):
		err = checkIdentity(data["identity"], data["password"])
	case has("known_hosts", "identity.pub") || hasAny(given, "passphrase", "sshPrivateKeyPassphrase"):
		err = errors.New("known hosts, a public key or a passphrase go with an SSH key: add sshPrivateKey, or leave them out")
	case has("bearerToken") && has("username", "password"), has(githubAppKeys...) && has("bearerToken", "username", "password"):
		err = errors.New("only one way to log in is used: give a token, a username and password, a bearerToken or a GitHub App")
	case has("username") != has("password"):
		err = errors.New("username and password go together: give both, or a token")
	case has("tls.crt") != has("tls.key"):
		err = errors.New("tls.crt and tls.key go together: give both")
	case has(githubAppKeys...) && !completeGitHubApp:
		err = errors.New("a GitHub App needs githubAppID, githubAppPrivateKey, and githubAppInstallationID or githubAppInstallationOwner")
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

// checkIdentity finds mistakes in an SSH key that nobody could see once the key is sealed.
// A key in an unknown format passes, because the cluster's Flux may be able to read it.
func checkIdentity(key, passphrase []byte) error {
	_, err := ssh.ParseRawPrivateKey(key)
	if err == nil {
		return nil
	}
	if _, _, _, _, err := ssh.ParseAuthorizedKey(key); err == nil {
		return errors.New("the SSH key is a public key: give the private one, whose file has no .pub")
	}
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); !locked {
		return nil
	}
	if len(passphrase) == 0 {
		return errors.New("the SSH key is locked: add its sshPrivateKeyPassphrase")
	}
	if _, err := ssh.ParseRawPrivateKeyWithPassphrase(key, passphrase); errors.Is(err, x509.IncorrectPasswordError) {
		return errors.New("the passphrase does not unlock the SSH key: check it with `ssh-keygen -y -f FILE`")
	}
	return nil
}
