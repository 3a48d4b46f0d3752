package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/plugin/pluginit"
	"github.com/keelson-fn/keelson/pkg/internal/report/page"
	"github.com/keelson-fn/keelson/pkg/internal/report/status"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

func (c *console) statusCommand() *cobra.Command {
	var clock clock
	var target targetFlags
	cmd := &cobra.Command{
		Use:   "status [PATH]",
		Short: "Show what runs where, what waits, and why",
		Long:  `Status decides as update --offline would, and writes nothing.`,
		Example: `  keelson status
  keelson status --format html > fleet.html
  keelson status apps/shop --format json --now 2027-01-04T09:00:00Z`,
	}
	clock.register(cmd)
	target.register(cmd)
	format := choiceFlag(cmd, "format", "how to print it", "table", "json", "markdown", "html")
	return onPath(cmd, func(cmd *cobra.Command, w *source.Workspace) error {
		tree, err := target.readTree(cmd.Context(), w, "", nil)
		if err != nil {
			return err
		}
		units := tree.Selected()
		if len(units) == 0 {
			tree.ReportEmpty(&tree.Findings)
		}
		refused := c.report(w, append(tree.Report(units), pluginit.ExpiryWarnings(units, clock.now())...))
		if tree.Findings.Has(api.Error) {
			return refused
		}
		state := status.Report{Time: clock.now().UTC().Truncate(time.Second), Configs: []status.Config{}}
		for _, u := range units {
			if !u.Has(api.Error) {
				state.Add(u.Config, u.Lock)
			} else {
				state.LeftOut = append(state.LeftOut, u.Config.Origin.File)
			}
		}
		if format.value == "html" {
			page, err := page.HTML(&state)
			if err == nil {
				_, err = fmt.Fprint(c.stdout, page)
			}
			return cmp.Or(err, refused)
		}
		if format.value == "markdown" {
			fmt.Fprint(c.stdout, state.Markdown())
			return refused
		}
		if format.value == "table" {
			fmt.Fprint(c.stdout, state.Table())
			return refused
		}
		encoder := json.NewEncoder(escape.RecordWriter(c.stdout))
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(state); err != nil {
			return err
		}
		return refused
	})
}
