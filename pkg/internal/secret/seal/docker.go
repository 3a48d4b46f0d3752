package seal

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	dockerConfigKey = ".dockerconfigjson"
	// dockerHubKey is the one name under which every client looks for Docker Hub.
	dockerHubKey = "https://index.docker.io/v1/"
)

var dockerVocabulary = vocabulary{
	kind:    "docker",
	keys:    []string{"registry", "username", "password", dockerConfigKey},
	aliases: map[string]string{"server": "registry", "token": "password"},
	oneLine: []string{"registry", "username", "password"},
}

type dockerConfig struct {
	Auths map[string]dockerAuth `json:"auths"`
}

type dockerAuth struct {
	Username string `json:"username"`
	Password string `json:"password"`
	Auth     string `json:"auth"`
}

func shapeDocker(given map[string][]byte) (map[string][]byte, error) {
	data, err := dockerVocabulary.translate(given)
	if err != nil {
		return nil, err
	}
	config, whole := data[dockerConfigKey]
	switch {
	case whole && len(data) > 1:
		err = errors.New("give either .dockerconfigjson, or registry, username and password, not both")
	case whole:
		err = checkDockerConfig(config)
	default:
		config, err = buildDockerConfig(data)
	}
	if err != nil {
		return nil, err
	}
	return map[string][]byte{dockerConfigKey: config}, nil
}

func checkDockerConfig(text []byte) error {
	const wayOut = "a cluster cannot ask a credential helper, so give registry, username and password instead"
	var config dockerConfig
	if json.Unmarshal(text, &config) != nil { // the error is dropped because it may quote a password
		return errors.New(`.dockerconfigjson is not JSON of the form {"auths": {"HOST": {"auth": ...}}}: give Docker's config.json as it is, not in base64`)
	}
	if len(config.Auths) == 0 {
		return errors.New(".dockerconfigjson has no auths: " + wayOut)
	}
	for _, host := range slices.Sorted(maps.Keys(config.Auths)) {
		if auth := config.Auths[host]; auth.Auth == "" && (auth.Username == "" || auth.Password == "") {
			return fmt.Errorf(".dockerconfigjson holds no password for %s: %s", host, wayOut)
		}
	}
	return nil
}

func buildDockerConfig(data map[string][]byte) ([]byte, error) {
	for _, key := range []string{"registry", "username", "password"} {
		if len(data[key]) == 0 {
			return nil, fmt.Errorf("%s is missing: a docker credential needs registry, username and password (or token), or a whole .dockerconfigjson", key)
		}
		if !utf8.Valid(data[key]) {
			return nil, fmt.Errorf("%s is not UTF-8 text, which Docker's config needs: check the file's encoding", key)
		}
	}
	registry, err := registryKey(string(data["registry"]))
	if err != nil {
		return nil, err
	}
	auth := dockerAuth{Username: string(data["username"]), Password: string(data["password"])}
	auth.Auth = base64.StdEncoding.EncodeToString([]byte(auth.Username + ":" + auth.Password))
	return json.Marshal(dockerConfig{Auths: map[string]dockerAuth{registry: auth}})
}

// registryKey turns a host or URL into the name under which the kubelet looks up the registry's login.
func registryKey(address string) (string, error) {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.User != nil {
		return "", errors.New("the registry is not a host: write it as registry.example:5000, with no user or password in it")
	}
	if slices.Contains([]string{"docker.io", "index.docker.io", "registry-1.docker.io"}, parsed.Host) {
		return dockerHubKey, nil
	}
	path := strings.TrimRight(parsed.Path, "/")
	if path == "/v1" || path == "/v2" {
		path = "" // the API's root, not a prefix of repositories
	}
	return parsed.Host + path, nil
}
