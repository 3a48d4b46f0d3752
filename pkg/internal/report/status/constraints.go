package status

import (
	"slices"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

// Constraint is a constraint of an environment, whether or not it holds a version back at present.
type Constraint struct {
	Type        string `json:"type"`
	Description string `json:"description"`
}

// describeConstraints returns the environments that e depends on, and all of its constraints.
func describeConstraints(e *api.Environment) (dependsOn []string, all []Constraint) {
	for _, c := range e.Constraints {
		if c.Type == api.DependsOn && !slices.Contains(dependsOn, c.Environment) {
			dependsOn = append(dependsOn, c.Environment)
		}
		all = append(all, Constraint{c.Type, promotion.DescribeConstraint(c)})
	}
	return dependsOn, all
}
