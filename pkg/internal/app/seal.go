package app

import (
	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/secret/seal"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// Seal is keelson seal: it encrypts a credential into a workspace. It returns findings only if they stop it.
func Seal(w *source.Workspace, request seal.Request) (*seal.Sealed, api.Findings, error) {
	tree := w.Read("")
	if tree.Findings.Has(api.Error) {
		return nil, tree.Report(nil), nil
	}
	sealed, err := seal.Credential(seal.Tree{FS: tree.FS, Selection: tree.Selection, Shared: tree.Shared, Units: tree.Units()}, request)
	if err != nil {
		return nil, nil, err
	}
	return sealed, nil, w.Write(sealed.File, sealed.Data)
}
