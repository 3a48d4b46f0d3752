package app

import (
	"context"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/plugin/pluginit"
	"github.com/keelson-fn/keelson/pkg/internal/report/status"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// Status is keelson status.
type Status struct {
	// Target is asked only for locks that are kept in the output.
	Target Target
	Now    time.Time
}

// Run says what runs where in a workspace. It leaves out the configs that have
// errors. The report is nil if the tree as a whole has one.
func (s Status) Run(ctx context.Context, w *source.Workspace) (*status.Report, api.Findings, error) {
	tree, err := readWithLocks(ctx, w, s.Target, "")
	if err != nil {
		return nil, nil, err
	}
	findings, sound := checkTree(tree)
	findings = append(findings, pluginit.ExpiryWarnings(tree.Selected(), s.Now)...)
	if !sound {
		return nil, findings, nil
	}
	report := &status.Report{Time: s.Now.UTC().Truncate(time.Second), Configs: []status.Config{}}
	for _, u := range tree.Selected() {
		if u.Has(api.Error) {
			report.LeftOut = append(report.LeftOut, u.Config.Origin.File)
		} else {
			report.Add(u.Config, u.Lock)
		}
	}
	return report, findings, nil
}
