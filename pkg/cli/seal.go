package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/secret/seal"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

type sealFlags struct {
	request           seal.Request
	clouddriver       string
	fromEnv, fromFile []string
}

func (c *console) sealCommand() *cobra.Command {
	var flags sealFlags
	cmd := &cobra.Command{
		Use:   "seal NAME [PATH]",
		Short: "Encrypt a credential into the source tree",
		Long: `Seal writes a SealedCredential into PATH, encrypted in the sops format to age
recipients. A k8s/credential@v1 resource whose account is NAME gets it as a Secret,
which Flux decrypts. Sealing again replaces all of its values.

Recipients default to those that the Platform lists for the accounts concerned.
A git credential takes token; or username and password; or identity, known_hosts
and passphrase. A docker one takes registry, username and password; or
.dockerconfigjson. A generic one takes any keys.`,
		Example: `  keelson seal shop-db --account prod-eu --from-env password=DB_PASSWORD
  keelson seal charts --type git --from-file identity=id_ed25519 --from-file known_hosts=known_hosts
  keelson seal my-repo --recipient age1… --from-clouddriver clouddriver.yml`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 2 {
				return errors.New("keelson seal takes the credential's NAME, and at most one PATH; see keelson seal --help")
			}
			flags.request.Name = args[0]
			if err := flags.read(c.stdin); err != nil {
				return err
			}
			return inWorkspace(args[1:], func(w *source.Workspace) error {
				sealed, findings, err := app.Seal(w, flags.request)
				if err := c.report(w, findings, err); err != nil {
					return err
				}
				c.sayf("sealed %s to %s in %s", strings.Join(sealed.Keys, ", "), count(sealed.Recipients, "recipient"), w.Display(sealed.File))
				if len(sealed.Dropped) > 0 {
					c.sayf("warning: it no longer has %s; to keep a key, seal it along with the others", strings.Join(sealed.Dropped, ", "))
				}
				return nil
			})
		},
	}
	request := &flags.request
	cmd.Flags().StringSliceVar(&request.Recipients, "recipient", nil, "encrypt to the public `AGE_KEY`; may be repeated")
	nameFlag(cmd, &request.Scope.Environment, "env", "give this value only to the environment `NAME`", (*api.DeliveryConfig).EnvironmentNames)
	nameFlag(cmd, &request.Scope.Account, "account", "give this value only to the account `NAME`", app.AccountNames)
	cmd.Flags().StringVar(&request.Type, "type", "", "the credential's `TYPE`: git, docker or generic (default: as the configs use it)")
	cmd.Flags().StringVar(&flags.clouddriver, "from-clouddriver", "", "read the account NAME from Spinnaker's clouddriver.yml `FILE`")
	cmd.Flags().StringArrayVar(&flags.fromEnv, "from-env", nil, "read a value from the environment, as `KEY=VAR`; may be repeated")
	cmd.Flags().StringArrayVar(&flags.fromFile, "from-file", nil, "read a value from a file, or from stdin for -, as `KEY=FILE`; may be repeated")
	return cmd
}

// read fills in the request's values. No error repeats what follows a KEY=,
// which by a slip may be the secret itself.
func (f *sealFlags) read(stdin io.Reader) (err error) {
	if (f.clouddriver != "") == (len(f.fromEnv)+len(f.fromFile) > 0) {
		return errors.New("give either --from-clouddriver, or one or more of --from-env and --from-file")
	}
	if f.clouddriver != "" {
		var kind string
		kind, f.request.Values, err = seal.FromClouddriver(f.clouddriver, f.request.Name, os.Getenv)
		f.request.Type = cmp.Or(f.request.Type, kind)
		return err
	}
	f.request.Values = map[string][]byte{}
	for i, pair := range append(f.fromEnv, f.fromFile...) {
		key, from, ok := strings.Cut(pair, "=")
		var value []byte
		switch _, repeated := f.request.Values[key]; {
		case !ok || key == "" || from == "":
			return errors.New("write --from-env KEY=VAR and --from-file KEY=FILE")
		case repeated:
			return fmt.Errorf("the key %s is given twice; keep one", key)
		case i < len(f.fromEnv):
			// CI systems set a secret that is missing to the empty string.
			value = []byte(os.Getenv(from))
			if len(value) == 0 {
				return fmt.Errorf("the variable for %s%s is not set, or empty; export it, and give its name, not its value", key, variableName(from))
			}
		case from == "-":
			value, err = files.ReadAll(stdin, files.MaxFileMiB)
		default:
			value, err = files.ReadPath(from)
		}
		if err != nil {
			return fmt.Errorf("reading the file for %s: %w", key, cmp.Or(errors.Unwrap(err), err))
		}
		f.request.Values[key] = value
	}
	return nil
}

var variableSyntax = regexp.MustCompile(`^([A-Z]+|[A-Z][A-Z0-9]*_[A-Z0-9_]+)$`)

// variableName returns " (NAME)" if a text looks like a variable's name, and "" if it could be a secret.
func variableName(text string) string {
	if !variableSyntax.MatchString(text) {
		return ""
	}
	return " (" + text + ")"
}
