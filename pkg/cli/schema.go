package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
)

func (c *console) schemaCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "schema [KIND]",
		Short: "Print a JSON Schema, for an editor to complete and check configs",
		Long: `Schema prints the JSON Schema of one of Keelson's kinds. The KIND Keel is a
config in the bare form. Without KIND, the schema accepts any of them.`,
		Example: `  keelson schema > keelson.schema.json
  keelson schema Platform
  keelson schema --out schemas`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			schemas := api.Schemas()
			kinds := slices.Sorted(maps.Keys(schemas))
			if len(args) > 0 {
				i := slices.IndexFunc(kinds, func(kind string) bool { return strings.EqualFold(kind, args[0]) })
				if i < 0 {
					return fmt.Errorf("there is no schema for %q; %s", args[0], names.Suggest(args[0], kinds))
				}
				kinds = kinds[i : i+1]
			} else if out == "" {
				kinds = []string{"any"}
			}
			if out == "" && cmd.Flags().Changed("out") {
				return errors.New("--out is empty; give a folder")
			}
			for _, kind := range kinds {
				data, err := json.MarshalIndent(schemas[kind], "", "  ")
				if err != nil {
					return err
				}
				data = append(data, '\n')
				if out == "" {
					_, err = c.stdout.Write(data)
				} else {
					err = writeSchema(out, strings.ToLower(kind)+".json", data)
				}
				if err != nil {
					return err
				}
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "write every schema, or that of KIND, into `DIR` as <kind>.json")
	return cmd
}

func writeSchema(folder, file string, data []byte) error {
	root, err := files.OpenFolder(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return files.WriteAtomically(root, file, data, false)
}
