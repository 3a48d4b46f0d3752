package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/output"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// renderFlags say what to render, and what may vanish.
type renderFlags struct {
	environment, account string
	allowRemoval         []string
}

func (f *renderFlags) register(cmd *cobra.Command) {
	nameFlag(cmd, &f.environment, "env", "only the environment `NAME`", (*api.DeliveryConfig).EnvironmentNames)
	nameFlag(cmd, &f.account, "account", "only the account `NAME`", accountNames)
	f.registerRemovals(cmd)
}

func (f *renderFlags) registerRemovals(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.allowRemoval, "allow-removal", nil, "let `NAME` vanish from the output: CONFIG[/ENV[/ACCOUNT]] or KIND/[NAMESPACE/]NAME")
}

func (f *renderFlags) options(chain func(*source.Tree) engine.Chain) engine.Render {
	return engine.Render{
		Chain: chain, Environment: f.environment, Account: f.account, AllowRemoval: f.allowRemoval,
		Allow: func(name string) string { return "pass --allow-removal " + name },
	}
}

// readOutput reads the previous output in a folder, which need not exist.
func readOutput(folder string) (output.Previous, error) {
	if folder == "" {
		return nil, nil
	}
	_, err := os.Stat(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return output.Previous{}, nil
	}
	previous, err := output.Read(output.Folder(folder))
	if err != nil {
		return nil, fmt.Errorf("reading the output in %s: %w", folder, err)
	}
	return previous, nil
}

func (c *console) renderCommand() *cobra.Command {
	var flags renderFlags
	var target targetFlags
	var out string
	cmd := &cobra.Command{
		Use:   "render [PATH]",
		Short: "Render configs and their locks into manifests",
		Long: `Render prints the environments' objects, or with --out writes the whole tree
that Flux syncs. It depends on the source files and the locks alone, and needs
the network only where the Platform keeps the locks in the output repository.

With --out, the guards compare the result with what is there, and refuse a
deletion or a downgrade that looks like an accident.`,
		Example: `  keelson render apps/shop --env prod
  keelson render --out ../fleet`,
	}
	flags.register(cmd)
	target.register(cmd)
	cmd.Flags().StringVar(&out, "out", "", "write the tree to `DIR`")
	return onPath(cmd, func(cmd *cobra.Command, w *source.Workspace) error {
		options := flags.options(c.chain(w.Folder))
		var err error
		if options.Previous, err = readOutput(out); err != nil {
			return err
		}
		if options.Tree, err = target.readTree(cmd.Context(), w, out, options.Early(cmd.Context(), true)); err != nil {
			return err
		}
		locks, err := options.UpdateLocks(cmd.Context())
		if err != nil {
			return err
		}
		plan, err := options.Run(cmd.Context())
		if err != nil {
			return err
		}
		if err := c.report(w, plan.Findings); err != nil {
			return err
		}
		if out == "" {
			return plan.Print(c.stdout)
		}
		if len(locks) > 0 && options.Tree.LocksInOutput() {
			return errors.New("the Kptfile's pipeline would change locks that are kept in the output repository, where render stores none; run keelson update first")
		}
		for _, file := range slices.Sorted(maps.Keys(locks)) { // first, so that the output is never ahead of them
			if err := w.Write(file, locks[file]); err != nil {
				return err
			}
			c.sayf("%s: changed by the Kptfile's pipeline; commit it", w.Display(file))
		}
		if err := plan.Write(out); err != nil {
			return err
		}
		c.sayf("%s: %s", out, summarise(plan.Changes))
		return nil
	})
}

func summarise(changes []output.Change) string {
	added, changed, removed := output.Count(changes)
	if len(changes) == 0 {
		return "up to date"
	}
	return fmt.Sprintf("%s added, %d changed, %d removed", count(added, "file"), changed, removed)
}
