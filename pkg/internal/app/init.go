package app

import (
	"context"
	"errors"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/app/scaffold"
)

// Init is keelson init.
type Init struct {
	scaffold.Options
	AllowExec bool
}

// Run plans a first config, and writes it unless the plan's findings have an error. The plan is nil if there is none.
func (i Init) Run(ctx context.Context) (*scaffold.Plan, error) {
	plan, err := scaffold.NewPlan(i.Options)
	if err != nil {
		return nil, err
	}
	if !plan.Findings.Has(api.Error) {
		if err := plan.Check(ctx, RenderOptions{AllowExec: i.AllowExec}.render(i.Path)); err != nil {
			return nil, err
		}
	}
	if plan.Findings.Has(api.Error) {
		return plan, errors.New("nothing was written")
	}
	return plan, plan.Write()
}
