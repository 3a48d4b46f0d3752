package api

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/base/chart"
)

var (
	chartName    = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)
	chartVersion = regexp.MustCompile(`^v?\d+(\.\d+){0,2}(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$`)
)

var chartRules = artifactRules{(*Artifact).checkChart, (*Platform).chartLocation, (*Artifact).isOCIChart}

func (*Platform) chartLocation(a *Artifact) (string, error) {
	return chart.At(a.Repository, a.Name).String(), nil
}

func (a *Artifact) isOCIChart() bool { return strings.HasPrefix(a.Repository, "oci://") }

func (a *Artifact) checkChart(f *Findings) {
	a.Reference = cmp.Or(a.Reference, a.Name)
	if a.Name != "" && !chartName.MatchString(a.Name) {
		f.Errorf(a.Origin.At("name"), "this is not a chart's name; give the name in its Chart.yaml, and put the rest in repository")
	} else if a.Name != "" && a.Repository != "" {
		checkChartLocation(f, a.Origin.At("repository"), chart.At(a.Repository, a.Name))
	}
	a.Tag = chart.Version(a.Tag)
	if a.Tag != "" && !chartVersion.MatchString(a.Tag) {
		f.Errorf(a.Origin.At("tag"), "%q is not a chart's version; write one such as 1.2.3, or use semverRange", a.Tag)
	}
	if a.Tag == "" && a.From == nil {
		a.TagVersionStrategy = cmp.Or(a.TagVersionStrategy, "semver-tag")
	}
	if a.TagVersionStrategy == "semver-tag" {
		a.SemverRange = cmp.Or(a.SemverRange, ">=0.0.0") // leaves out pre-releases by default, as Helm does
	}
	a.checkSource(f)
}

// checkChartLocation checks a chart's repository. No message repeats a URL that may hold a password.
func checkChartLocation(f *Findings, at Origin, l chart.Location) {
	u, err := url.Parse(l.Repository)
	scheme, _, _ := strings.Cut(l.Repository, "://")
	knownScheme := scheme == "oci" || scheme == "https" || scheme == "http"
	switch {
	case err != nil || u.Host == "" || !knownScheme || strings.ContainsAny(l.Repository, " \t"):
		f.Errorf(at, "this is not a chart repository; write oci://host/path, or the https:// URL that helm repo add takes")
	case u.User != nil || strings.ContainsAny(l.Repository, "?#"):
		f.Errorf(at, "this URL holds a login, query or fragment, which would end up in git; remove it, and use docker login or .netrc for keelson and a secretRef for Flux")
	case strings.HasSuffix(u.Path, "/index.yaml"):
		f.Errorf(at, "Flux adds /index.yaml to this URL; remove it here")
	case l.OCI() && (!imageName.MatchString(l.Image()) || !hasHost(l.Image())):
		f.Errorf(at, "no registry can hold %s; write oci://host[:port][/path] and the name in lower case, with no tag or digest", l)
	}
}
