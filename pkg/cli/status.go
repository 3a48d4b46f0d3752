package cli

import (
	"cmp"
	"encoding/json"
	"io"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/report/page"
	"github.com/keelson-fn/keelson/pkg/internal/report/status"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

func (c *console) statusCommand() *cobra.Command {
	var target app.Target
	cmd := &cobra.Command{
		Use:   "status [PATH]",
		Short: "Show what runs where, what waits, and why",
		Long:  `Status decides as update --offline would, and writes nothing.`,
		Example: `  keelson status
  keelson status --format html > fleet.html
  keelson status apps/shop --format json --now 2027-01-04T09:00:00Z`,
	}
	clock := nowFlag(cmd)
	targetFlags(cmd, &target)
	format := choiceFlag(cmd, "format", "how to print it", "table", "json", "markdown", "html")
	return onPath(cmd, func(cmd *cobra.Command, w *source.Workspace) error {
		state, findings, err := app.Status{Target: target, Now: clock.now()}.Run(cmd.Context(), w)
		err = c.report(w, findings, err)
		if state == nil {
			return err
		}
		return cmp.Or(printStatus(c.stdout, state, format.value), err)
	})
}

func printStatus(to io.Writer, state *status.Report, format string) (err error) {
	var text string
	switch format {
	case "json":
		encoder := json.NewEncoder(escape.RecordWriter(to))
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(state)
	case "html":
		text, err = page.HTML(state)
	case "markdown":
		text = state.Markdown()
	default:
		text = state.Table()
	}
	if err == nil {
		_, err = io.WriteString(to, text)
	}
	return err
}
