package app

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"os/user"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/remote/git"
)

// ciVariables are where CI systems name the person who started a job. Git's identity there is a robot's.
var ciVariables = []string{
	"GITHUB_TRIGGERING_ACTOR", "GITHUB_ACTOR", "GITLAB_USER_LOGIN", "BUILDKITE_UNBLOCKER", "BUILDKITE_BUILD_CREATOR",
	"CIRCLE_USERNAME", "BUILD_REQUESTEDFOR", "BUILD_USER_ID",
}

// actorName says who runs the command: the CI's actor, or else git's identity, or else the login name.
// It is only for the record, and proves nothing: write access to the lock is the permission.
func actorName(ctx context.Context, folder string) string {
	for _, variable := range ciVariables {
		if name := os.Getenv(variable); name != "" {
			return name
		}
	}
	switch name, email := gitIdentity(ctx, folder); {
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

// gitIdentity returns what git would sign a commit in a folder with. Either may be "".
func gitIdentity(ctx context.Context, folder string) (name, email string) {
	// Git itself is asked, since its config may include files by conditions.
	setting := func(key string) string {
		cmd := exec.CommandContext(ctx, "git", "config", "--get", key)
		cmd.Dir = folder
		out, _ := cmd.Output() // the output is empty if git or the setting is missing
		return strings.TrimSpace(string(out))
	}
	return cmp.Or(os.Getenv("GIT_AUTHOR_NAME"), setting("user.name")), cmp.Or(os.Getenv("GIT_AUTHOR_EMAIL"), setting("user.email"))
}

// commitAuthor returns whom to name on commits: git's identity in a folder, if it has one.
func commitAuthor(ctx context.Context, folder string) git.Author {
	name, email := gitIdentity(ctx, folder)
	return git.Author{Name: cmp.Or(name, "keelson"), Email: cmp.Or(email, "keelson@localhost")}
}
