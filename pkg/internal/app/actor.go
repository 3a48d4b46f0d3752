// Package app says who runs the command, for the record. It proves nothing:
// write access to the lock is the permission.
package app

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"os/user"
	"strings"
)

// Where CI systems name the person who started a job. Git's identity there is a robot's.
var ciVariables = []string{
	"GITHUB_TRIGGERING_ACTOR", "GITHUB_ACTOR", "GITLAB_USER_LOGIN", "BUILDKITE_UNBLOCKER", "BUILDKITE_BUILD_CREATOR",
	"CIRCLE_USERNAME", "BUILD_REQUESTEDFOR", "BUILD_USER_ID",
}

// Actor returns the CI's actor, or else git's identity, or else the login name.
func Actor(ctx context.Context, folder string) string {
	for _, variable := range ciVariables {
		if name := os.Getenv(variable); name != "" {
			return name
		}
	}
	switch name, email := GitIdentity(ctx, folder); {
	case name != "" && email != "":
		return name + " <" + email + ">"
	case name+email != "":
		return name + email
	}
	if login, err := user.Current(); err == nil {
		return login.Username
	}
	return "unknown"
}

// GitIdentity returns what git would sign a commit in a folder with. Either may be "".
func GitIdentity(ctx context.Context, folder string) (name, email string) {
	// Git itself, since its config may include files by conditions.
	setting := func(key string) string {
		cmd := exec.CommandContext(ctx, "git", "config", "--get", key)
		cmd.Dir = folder
		out, _ := cmd.Output() // nothing, if git or the setting is missing
		return strings.TrimSpace(string(out))
	}
	return cmp.Or(os.Getenv("GIT_AUTHOR_NAME"), setting("user.name")), cmp.Or(os.Getenv("GIT_AUTHOR_EMAIL"), setting("user.email"))
}
