// Package seal encrypts the data of a Secret so that sops and Flux can decrypt it.
//
// [Credential] seals a credential for a source tree: it chooses the recipients and the
// file, has [Shape] give the values the keys that their reader expects, and calls
// [Encrypt]. [FromClouddriver] reads the values from Spinnaker's settings.
//
// The package writes the sops format itself, because sops as a library brings
// every cloud's SDK with it. It never decrypts, and no error holds a secret.
package seal

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/files"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Request is a credential to seal. If Type or Recipients is empty, it is inferred from the source tree.
type Request struct {
	Name       string
	Scope      api.CredentialScope
	Type       string
	Recipients []string
	Values     map[string][]byte
}

// Sealed is the file of a SealedCredential, ready to be written.
type Sealed struct {
	File       string
	Data       []byte
	Keys       []string // the Secret's keys, sorted
	Recipients int
	// Dropped lists the keys that the credential being replaced has, and this credential lacks.
	Dropped []string
}

// Credential encrypts a credential, and chooses its file in the source tree. It writes nothing.
func Credential(tree Tree, r Request) (*Sealed, error) {
	if !names.IsLabel(r.Name) {
		return nil, fmt.Errorf("%q cannot name a credential; use at most 63 letters, digits, '-', '_' and '.'", r.Name)
	}
	use := findUsage(tree, r)
	if err := use.checkScope(r.Scope); err != nil {
		return nil, err
	}
	if r.Type == "" && len(use.types) > 1 {
		return nil, fmt.Errorf("the configs use %s as %s; choose with --type", r.Name, strings.Join(use.types, " and "))
	}
	values, err := Shape(cmp.Or(r.Type, strings.Join(use.types, ""), "generic"), r.Values)
	if err != nil {
		return nil, err
	}
	if len(r.Recipients) == 0 {
		if r.Recipients, err = use.recipients(tree.Shared.Platform, r.Scope); err != nil {
			return nil, err
		}
	}
	recipients := names.SortedUnique(r.Recipients)
	credential := api.SealedCredential{Name: r.Name, Scope: r.Scope}
	if credential.Data, credential.Sops, err = Encrypt(values, recipients, time.Now()); err != nil {
		return nil, err
	}
	sealed := &Sealed{Keys: slices.Sorted(maps.Keys(values)), Recipients: len(recipients)}
	if err := sealed.chooseFile(tree, r); err != nil {
		return nil, err
	}
	root, err := credential.Node()
	if err == nil {
		sealed.Data, err = node.Encode(root)
	}
	return sealed, err
}

// chooseFile sets File and Dropped. If the tree has a credential of the same name and scope,
// its file is replaced. Otherwise the file is new, and in the selected folder.
func (s *Sealed) chooseFile(tree Tree, r Request) error {
	for _, old := range tree.Shared.Credentials {
		if old.Name != r.Name || old.Scope != r.Scope {
			continue
		}
		s.File = old.Origin.File
		for key := range node.Fields(old.Data) {
			if !slices.Contains(s.Keys, key.Value) {
				s.Dropped = append(s.Dropped, key.Value)
			}
		}
		data, err := files.Read(tree.FS, s.File)
		if documents, _ := node.Parse(data); err == nil && len(documents) > 1 {
			return fmt.Errorf("%s holds %s among other documents; remove it there, and seal again", s.File, r.Name)
		}
		return err
	}
	folder := tree.Selection.Path
	if info, err := fs.Stat(tree.FS, folder); err == nil && !info.IsDir() {
		folder = path.Dir(folder)
	}
	s.File = path.Join(folder, r.Name)
	if r.Scope.Environment != "" {
		s.File += ".env-" + r.Scope.Environment
	}
	if r.Scope.Account != "" {
		s.File += ".account-" + r.Scope.Account
	}
	s.File += ".sealed.yaml"
	entries, err := fs.ReadDir(tree.FS, folder)
	for _, entry := range entries {
		if other := path.Join(folder, entry.Name()); other == s.File {
			return fmt.Errorf("%s exists, and is not this credential; move it away", s.File)
		} else if strings.EqualFold(other, s.File) {
			return fmt.Errorf("%s and %s are one file where case is ignored; spell the names alike, or choose another", s.File, other)
		}
	}
	return err
}

// Tree is what sealing needs to know of a source tree.
type Tree struct {
	FS        fs.FS
	Selection krmfile.Selection
	Shared    *krm.Shared
	Units     []*krm.Unit
}
