package scaffold

import (
	"context"
	"path/filepath"
	"slices"
	"testing/fstest"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/engine"
	"github.com/keelson-fn/keelson/pkg/internal/model/krmfile"
	"github.com/keelson-fn/keelson/pkg/internal/source"
)

// Check renders the planned config in memory, and adds what keelson check will
// say of it to the findings. An error is reported in the original, where it can be mended.
func (p *Plan) Check(ctx context.Context, render engine.Render) error {
	files := fstest.MapFS{}
	for _, f := range p.Files {
		if name, err := filepath.Rel(p.target, f.Path); err == nil && filepath.IsLocal(name) {
			files[filepath.ToSlash(name)] = &fstest.MapFile{Data: f.Data}
		}
	}
	tree := source.Read(files, krmfile.Everything)
	if p.tree.platform != nil {
		tree.Shared.Platform = p.tree.platform
	}
	// Objects are checked while they wait for a first version, so no registry is needed.
	for _, u := range tree.Units() {
		u.Lock = &api.DeliveryLock{Name: u.Config.Name, Artifacts: map[string]*api.ArtifactLock{}}
		for _, a := range u.Config.Artifacts {
			u.Lock.Artifacts[a.Reference] = &api.ArtifactLock{Repository: image{repository: a.Name}.in(p.tree.registry())}
		}
	}
	result, err := render.Run(ctx, tree)
	if err != nil {
		return err
	}
	findings := slices.DeleteFunc(result.Findings, func(f api.Finding) bool { return f.Severity != api.Error && f.Severity != api.Warning })
	refused := findings.Has(api.Error) || p.Findings.Has(api.Error)
	for _, f := range findings {
		if from, copied := p.copies[f.Origin.File]; copied && refused {
			f.Origin.File = from.file
			if !from.sameLines {
				f.Origin.Line = 0
			}
		} else if f.Origin.File != "" {
			f.Origin.File = source.Display(filepath.Join(p.target, filepath.FromSlash(f.Origin.File)))
		}
		p.Findings = append(p.Findings, f)
	}
	if len(findings) > 0 && !refused {
		p.Findings.Notef(api.Origin{}, "the copies are faithful, faults and all; keelson check --strict fails until you have mended their warnings")
	}
	return nil
}
