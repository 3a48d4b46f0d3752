package sync

import (
	"cmp"
	"os"
	"slices"
	"strconv"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/kptpkg/vendoring"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
	"github.com/keelson-fn/keelson/pkg/internal/remote/git/gitremote"
)

var (
	optionKeys  = []string{"authMethod", "cacheDir", "gitKeyFile", "gitKeySecretID", "keepCache", "logLevel"}
	authMethods = []string{"none", "keyFile", "keySecret", "sshAgent"}
	logLevels   = []string{"trace", "debug", "info", "warn", "error", "fatal", "panic"}
)

func optionOrigin(key string) api.Origin { return api.Origin{File: "functionConfig"}.At("data", key) }

// configure applies the options, which are those of SEEK's kpt function for ClusterPackages.
func configure(s *vendoring.Sync, options map[string]string, findings *api.Findings) {
	if level := options["logLevel"]; level != "" && !slices.Contains(logLevels, level) {
		findings.Errorf(optionOrigin("logLevel"), "unknown level %q; %s", level, names.Suggest(level, logLevels))
	}
	s.KeyFile = keyFile(options, findings)
	keep, err := strconv.ParseBool(cmp.Or(options["keepCache"], strconv.FormatBool(options["cacheDir"] != "")))
	if err != nil {
		findings.Errorf(optionOrigin("keepCache"), "%q is neither true nor false", options["keepCache"])
	}
	s.Cache = git.Cache{Folder: options["cacheDir"], ReadOnly: !keep}
	if keep && s.Cache.Folder == "" {
		s.Cache = vendoring.UserCache()
	}
}

// keyFile returns the SSH key to offer before the usual ones, or "".
func keyFile(options map[string]string, findings *api.Findings) string {
	file := options["gitKeyFile"]
	switch method := cmp.Or(options["authMethod"], "none"); method {
	case "none":
	case "keyFile":
		file = cmp.Or(file, "~/.ssh/id_rsa")
	case "sshAgent":
		if os.Getenv("SSH_AUTH_SOCK") == "" {
			findings.Errorf(optionOrigin("authMethod"), "sshAgent needs SSH_AUTH_SOCK; start an agent, and pass its socket to the function")
		}
	case "keySecret":
		findings.Errorf(optionOrigin("authMethod"), "keySecret is not supported, as keelson does not call AWS; save the key with "+
			"`aws secretsmanager get-secret-value --secret-id ID --query SecretString --output text > FILE`, "+
			"then set authMethod=keyFile and gitKeyFile=FILE, or KEELSON_SSH_KEY=FILE")
		return ""
	default:
		findings.Errorf(optionOrigin("authMethod"), "unknown method %q; %s", method, names.Suggest(method, authMethods))
	}
	if options["gitKeySecretID"] != "" {
		findings.Warnf(optionOrigin("gitKeySecretID"), "this has no effect, as keelson does not call AWS; remove it")
	}
	if file != "" {
		if err := gitremote.CheckKeyFile(file); err != nil {
			findings.Errorf(optionOrigin("gitKeyFile"), "%v", err)
		}
	}
	return file
}
