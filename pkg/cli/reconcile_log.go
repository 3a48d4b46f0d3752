package cli

import (
	"context"
	"io"
	"log/slog"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/internal/model/finding"
	"github.com/keelson-fn/keelson/pkg/internal/report"
)

// cycleLog is the view of reconcile's cycles as a log.
type cycleLog struct {
	*slog.Logger
	// standing has the warnings, notes and waits of the cycle before, which are not repeated.
	standing map[string]bool
}

func newCycleLog(to io.Writer, format, shard string) *cycleLog {
	var handler slog.Handler = slog.NewJSONHandler(escape.RecordWriter(to), nil)
	if format == "text" {
		handler = slog.NewTextHandler(escape.RecordWriter(to), nil)
	}
	log := &cycleLog{Logger: slog.New(handler)}
	if shard != "" {
		log.Logger = log.With("shard", shard)
	}
	return log
}

var logLevels = map[api.Severity]slog.Level{api.Error: slog.LevelError, api.Warning: slog.LevelWarn, api.Note: slog.LevelInfo}

func (l *cycleLog) write(cycle app.Cycle) {
	if cycle.Interrupted {
		l.Info("stopped in mid-cycle; the next run completes it")
		return
	}
	before := l.standing
	l.standing = map[string]bool{}
	for _, f := range finding.Sorted(cycle.Findings) {
		line := finding.Line(f)
		l.standing[line] = true
		if f.Severity == api.Error || !before[line] {
			l.Log(context.Background(), logLevels[f.Severity], line, "event", "finding", "file", f.Origin.File, "line", f.Origin.Line)
		}
	}
	var style report.Events
	for _, line := range style.Lines(cycle.Events) {
		l.Info(line, "event", "change")
	}
	for _, line := range style.Lines(cycle.Published()) {
		l.Info(line, "event", "published")
	}
	for _, line := range style.Lines(cycle.Waiting) {
		l.standing[line] = true
		if !before[line] {
			l.Info(line, "event", "waiting")
		}
	}
	if cycle.Stop != nil {
		l.Error(urls.RedactText(cycle.Stop.Error()))
	}
	l.Info("cycle ended", "exitCode", cycle.ExitCode(), "lockCommit", cycle.LockCommit, "outputCommit", cycle.Commit, "took", cycle.Took.Round(time.Millisecond).String())
}
