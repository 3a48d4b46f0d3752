package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

// editCommands returns the commands that change one lock, and then promote.
func (c *console) editCommands() []*cobra.Command {
	type decision = promotion.Round
	var result *choice
	record := c.editCommand(&edit{apply: func(d *decision, r promotion.Command) (event.Decision, error) {
		return d.Record(r, api.Result(result.value))
	}}, &cobra.Command{
		Use:   "record [PATH] --result healthy|failed",
		Short: "Give the verdict on what an environment runs",
		Long: `Record stands in for observe where something else runs the checks. Name the
version that was tested: if it has been replaced, the result is then not taken
for its successor.`,
		Example: `  keelson record --env staging --version 1.4.0 --result healthy`,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("result") {
				return errors.New("give the verdict with --result healthy or --result failed")
			}
			return nil
		},
	})
	result = choiceFlag(record, "result", "the verdict", string(api.Healthy), string(api.Failed))
	record.Flag("result").DefValue = ""

	return []*cobra.Command{
		record,
		c.editCommand(&edit{apply: (*decision).Approve}, &cobra.Command{
			Use:   "approve [PATH]",
			Short: "Pass a version through a manual-judgement",
			Long: `An approval covers one tag and digest. It may be given before the other gates
have passed, and to an older version while a newer one waits.`,
			Example: `  keelson approve --env prod --version 1.4.0 --reason "CHG-1234"`,
		}),
		c.editCommand(&edit{apply: (*decision).Reject}, &cobra.Command{
			Use:     "reject [PATH]",
			Short:   "Hold a version at a manual-judgement",
			Long:    `A rejection holds in this environment alone, until someone approves the version.`,
			Example: `  keelson reject --env prod --version 1.4.0 --reason "wait for the fix"`,
		}),
		c.editCommand(&edit{apply: (*decision).Pin, looksUp: true}, &cobra.Command{
			Use:   "pin [PATH]",
			Short: "Hold an environment at a version, past every gate",
			Long: `Without --version, pin holds what is current. A tag that the lock does not know
is looked up in the artifact's repository.`,
			Example: `  keelson pin --env staging --version 1.4.1 --reason hotfix`,
		}),
		c.editCommand(&edit{apply: (*decision).Unpin}, &cobra.Command{
			Use:     "unpin [PATH]",
			Short:   "Lift a pin",
			Long:    `The environment stays where it is until a better version passes its gates.`,
			Example: `  keelson unpin --env staging`,
		}),
		c.editCommand(&edit{apply: (*decision).Veto}, &cobra.Command{
			Use:   "veto [PATH]",
			Short: "Bar a version from an environment, and from those after it",
			Long: `A veto holds for the digest under any tag. Without --version it is of the current
version, and the environment returns to an earlier one, as with rollback.`,
			Example: `  keelson veto --env staging --version 1.4.0 --reason "leaks memory"`,
		}),
		c.editCommand(&edit{apply: (*decision).Unveto}, &cobra.Command{
			Use:     "unveto [PATH]",
			Short:   "Lift a veto",
			Long:    `The version must then pass its gates like any other.`,
			Example: `  keelson unveto --env staging --version 1.4.0`,
		}),
		c.editCommand(&edit{apply: (*decision).Rollback}, &cobra.Command{
			Use:   "rollback [PATH]",
			Short: "Veto the current version, and return to the one before",
			Long: `Rollback returns to the latest earlier version that ran here and did not fail.
--version names the version to leave, so that a second run does not go back twice.`,
			Example: `  keelson rollback --env prod --reason "error rate"`,
		}),
		c.editCommand(&edit{apply: (*decision).Retry}, &cobra.Command{
			Use:     "retry [PATH]",
			Short:   "Run an environment's checks again",
			Long:    `Retry forgets the verdict, and gives the Jobs new names, so that Flux runs them again.`,
			Example: `  keelson retry --env staging`,
		}),
	}
}
