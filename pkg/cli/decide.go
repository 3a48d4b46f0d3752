package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

// decideCommand adds the flags and the work to a command in which a person decides.
func (c *console) decideCommand(decide app.Decide, cmd *cobra.Command) *cobra.Command {
	lockFlags(cmd, &decide.LockOptions)
	nameFlag(cmd, &decide.Config, "config", "the config `NAME`, where PATH has several", app.ConfigName)
	nameFlag(cmd, &decide.Command.Environment, "env", "the environment `NAME`", (*api.DeliveryConfig).EnvironmentNames)
	nameFlag(cmd, &decide.Command.Artifact, "artifact", "the artifact's `REF`, where there are several", (*api.DeliveryConfig).References)
	oneValueFlag(cmd, &decide.Command.Version, "version", "the version, as `TAG[@DIGEST]`")
	cmd.Flags().StringVar(&decide.Command.Reason, "reason", "", "why, as `TEXT` for the record")
	return c.jobCommand(cmd, &decide.RenderOptions, &decide)
}

func (c *console) recordCommand() *cobra.Command {
	var result *choice
	record := c.decideCommand(app.Decide{Apply: func(round *promotion.Round, command promotion.Command) (event.Decision, error) {
		return round.Record(command, api.Result(result.value))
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
	record.Flag("result").DefValue = "" // so that the help shows no default
	return record
}

// decideCommands returns the commands that change one lock, and then promote.
func (c *console) decideCommands() []*cobra.Command {
	return []*cobra.Command{
		c.recordCommand(),
		c.decideCommand(app.Decide{Apply: (*promotion.Round).Approve}, &cobra.Command{
			Use:   "approve [PATH]",
			Short: "Pass a version through a manual-judgement",
			Long: `An approval covers one tag and digest. It may be given before the other gates
have passed, and to an older version while a newer one waits.`,
			Example: `  keelson approve --env prod --version 1.4.0 --reason "CHG-1234"`,
		}),
		c.decideCommand(app.Decide{Apply: (*promotion.Round).Reject}, &cobra.Command{
			Use:     "reject [PATH]",
			Short:   "Hold a version at a manual-judgement",
			Long:    `A rejection holds in this environment alone, until someone approves the version.`,
			Example: `  keelson reject --env prod --version 1.4.0 --reason "wait for the fix"`,
		}),
		c.decideCommand(app.Decide{Apply: (*promotion.Round).Pin, LooksUp: true}, &cobra.Command{
			Use:   "pin [PATH]",
			Short: "Hold an environment at a version, past every gate",
			Long: `Without --version, pin holds what is current. A tag that the lock does not know
is looked up in the artifact's repository.`,
			Example: `  keelson pin --env staging --version 1.4.1 --reason hotfix`,
		}),
		c.decideCommand(app.Decide{Apply: (*promotion.Round).Unpin}, &cobra.Command{
			Use:     "unpin [PATH]",
			Short:   "Lift a pin",
			Long:    `The environment stays where it is until a better version passes its gates.`,
			Example: `  keelson unpin --env staging`,
		}),
		c.decideCommand(app.Decide{Apply: (*promotion.Round).Veto}, &cobra.Command{
			Use:   "veto [PATH]",
			Short: "Bar a version from an environment, and from those after it",
			Long: `A veto holds for the digest under any tag. Without --version it is of the current
version, and the environment returns to an earlier one, as with rollback.`,
			Example: `  keelson veto --env staging --version 1.4.0 --reason "leaks memory"`,
		}),
		c.decideCommand(app.Decide{Apply: (*promotion.Round).Unveto}, &cobra.Command{
			Use:     "unveto [PATH]",
			Short:   "Lift a veto",
			Long:    `The version must then pass its gates like any other.`,
			Example: `  keelson unveto --env staging --version 1.4.0`,
		}),
		c.decideCommand(app.Decide{Apply: (*promotion.Round).Rollback}, &cobra.Command{
			Use:   "rollback [PATH]",
			Short: "Veto the current version, and return to the one before",
			Long: `Rollback returns to the latest earlier version that ran here and did not fail.
--version names the version to leave, so that a second run does not go back twice.`,
			Example: `  keelson rollback --env prod --reason "error rate"`,
		}),
		c.decideCommand(app.Decide{Apply: (*promotion.Round).Retry}, &cobra.Command{
			Use:     "retry [PATH]",
			Short:   "Run an environment's checks again",
			Long:    `Retry forgets the verdict, and gives the Jobs new names, so that Flux runs them again.`,
			Example: `  keelson retry --env staging`,
		}),
	}
}
