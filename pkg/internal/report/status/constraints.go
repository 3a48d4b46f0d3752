package status

import (
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

// Constraint is a rule of an environment, whether or not it holds a version now.
type Constraint struct {
	Type        string `json:"type"`
	Description string `json:"description"`
}

func constraints(e *api.Environment) (dependsOn []string, all []Constraint) {
	for _, k := range e.Constraints {
		if k.Type == api.DependsOn && !slices.Contains(dependsOn, k.Environment) {
			dependsOn = append(dependsOn, k.Environment)
		}
		all = append(all, Constraint{k.Type, promotion.Describe(k)})
	}
	return dependsOn, all
}
