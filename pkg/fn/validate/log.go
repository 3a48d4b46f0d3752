package validate

import (
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// mistake identifies one slip in the source, which may be rendered for several places.
type mistake struct {
	at   api.Origin
	rule api.Rule
	// detail tells apart the mistakes of one line: it is the kind and the path, or the message for a copied value.
	detail string
	// copied is set for a value that one line may put into several objects of a place.
	copied bool
}

// reportedAt says for which place a mistake was reported, and which of the unit's findings that is.
type reportedAt struct {
	place krm.Place
	index int
}

// findingLog adds findings to a unit, one for each mistake.
type findingLog struct {
	findings *api.Findings
	// earlierCount is the number of findings that the unit had before validation began.
	earlierCount int
	reported     map[mistake]reportedAt
}

func newFindingLog(findings *api.Findings) *findingLog {
	return &findingLog{findings: findings, earlierCount: len(*findings), reported: map[mistake]reportedAt{}}
}

// add adds a finding, unless it repeats a mistake, or an earlier function has reported an error on the same line.
func (l *findingLog) add(m mistake, place krm.Place, f api.Finding) {
	isErrorOnLine := func(e api.Finding) bool {
		return e.Severity == api.Error && e.Origin.File == f.Origin.File && e.Origin.Line == f.Origin.Line
	}
	if f.Origin.Line > 0 && slices.ContainsFunc((*l.findings)[:l.earlierCount], isErrorOnLine) {
		return
	}
	m.at = api.Origin{File: m.at.File, Line: m.at.Line}
	first, seen := l.reported[m]
	if seen && (first.place != place || m.copied && m.at.Line > 0) {
		if f.Severity == api.Error {
			(*l.findings)[first.index].Severity = api.Error // This account may be stricter than the first.
		}
		return
	}
	l.reported[m] = reportedAt{place, len(*l.findings)}
	if f.Severity == api.Error {
		l.findings.Errorf(f.Origin, "%s", f.Message)
	} else {
		l.findings.Warnf(f.Origin, "%s", f.Message)
	}
}
