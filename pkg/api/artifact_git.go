package api

import (
	"fmt"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
)

var gitRules = artifactRules{(*Artifact).checkGit, (*Platform).gitURL, neverInRegistry}

func neverInRegistry(*Artifact) bool { return false }

func (a *Artifact) checkGit(f *Findings) {
	if a.Reference == "" {
		f.Errorf(a.Origin.At("reference"), "reference is required; add the name by which resources use this artifact")
	}
	if a.URL == "" && (a.GitType == "" || a.Project == "" || a.RepoName == "") {
		f.Errorf(a.Origin, "a git artifact needs url, or all of gitType, project and repoName")
	}
	if a.FetchByTag && (a.From != nil || a.Tag != "") {
		f.Errorf(a.Origin.At("fetchByTag"), "Flux would follow this tag or branch past every gate; remove fetchByTag, or use a tagVersionStrategy")
	}
	checkSourceURL(f, a.Origin.At("url"), a.URL)
	a.checkSource(f)
}

// gitHosts has the host of each gitType that needs no entry in the Platform's gitRepositories.
var gitHosts = map[string]string{"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}

func (p *Platform) gitURL(a *Artifact) (string, error) {
	if a.URL != "" {
		return urls.WithScheme(a.URL), nil
	}
	for _, r := range p.GitRepositories {
		if strings.EqualFold(r.Type, a.GitType) && strings.EqualFold(r.Project, a.Project) && strings.EqualFold(r.Name, a.RepoName) {
			return urls.WithScheme(r.URL), nil
		}
	}
	if host, ok := gitHosts[strings.ToLower(a.GitType)]; ok {
		return "https://" + host + "/" + a.Project + "/" + a.RepoName + ".git", nil
	}
	return "", fmt.Errorf("no URL is known for gitType %q; give the artifact a url, or list it in the Platform's gitRepositories", a.GitType)
}
