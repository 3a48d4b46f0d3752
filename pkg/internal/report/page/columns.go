package page

import (
	"cmp"
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/internal/report/status"
)

// maxColumns limits the environment names that get a column. If every app named its environments
// differently, the table would be nearly all gaps, so the rarest names share one further column.
const maxColumns = 12

// column stands for all environments of the same name.
type column struct {
	name              string
	apps              int       // how many apps have such an environment
	positionSum       int       // the sum of the environment's index in each app; divided by apps, its average position
	unplacedUpstreams int       // how many of its depends-on constraints name a column that is not placed yet
	downstream        []*column // the columns that depend on this one, once for each app that says so
}

// columns returns the names that get a column, in the order of promotion.
func columns(configs []status.Config) []string {
	byName := map[string]*column{}
	for _, c := range configs {
		environments := slices.DeleteFunc(slices.Clone(c.Environments), func(e status.Environment) bool { return e.Preview != "" })
		for i, e := range environments {
			byName[e.Name] = cmp.Or(byName[e.Name], &column{name: e.Name})
			byName[e.Name].apps++
			byName[e.Name].positionSum += i
		}
		for _, e := range environments {
			for _, name := range e.DependsOn {
				if upstream := byName[name]; upstream != nil {
					upstream.downstream = append(upstream.downstream, byName[e.Name])
					byName[e.Name].unplacedUpstreams++
				}
			}
		}
	}
	ordered := inPromotionOrder(slices.Collect(maps.Values(byName)))
	commonest := slices.SortedStableFunc(slices.Values(ordered), func(a, b *column) int { return b.apps - a.apps })
	commonest = commonest[:min(len(commonest), maxColumns)]
	var names []string
	for _, c := range ordered {
		if slices.Contains(commonest, c) {
			names = append(names, c.name)
		}
	}
	return names
}

// inPromotionOrder puts each column after the columns that it depends on. Where apps disagree, the next
// column is the one that contradicts the fewest of them. A tie goes by the average position in the configs.
func inPromotionOrder(unplaced []*column) []*column {
	var ordered []*column
	for len(unplaced) > 0 {
		next := slices.MinFunc(unplaced, func(a, b *column) int {
			return cmp.Or(a.unplacedUpstreams-b.unplacedUpstreams, a.positionSum*b.apps-b.positionSum*a.apps, cmp.Compare(a.name, b.name))
		})
		for _, c := range next.downstream {
			c.unplacedUpstreams--
		}
		ordered = append(ordered, next)
		unplaced = slices.DeleteFunc(unplaced, func(c *column) bool { return c == next })
	}
	return ordered
}
