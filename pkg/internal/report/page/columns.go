package page

import (
	"cmp"
	"maps"
	"slices"

	"github.com/keelson-fn/keelson/pkg/internal/report/status"
)

// Where every app names its environments differently, a column for each would
// make a table that is nearly all gaps. The rarest share one.
const maxColumns = 12

// column is the environments of one name.
type column struct {
	name       string
	apps       int
	positions  int // the sum of its places in their configs
	upstreams  int // the depends-on that name a column not yet placed
	downstream []*column
}

// columns returns the names that get a column, in the order of promotion.
func columns(configs []status.Config) []string {
	byName := map[string]*column{}
	for _, c := range configs {
		environments := slices.DeleteFunc(slices.Clone(c.Environments), func(e status.Environment) bool { return e.Preview != "" })
		for i, e := range environments {
			byName[e.Name] = cmp.Or(byName[e.Name], &column{name: e.Name})
			byName[e.Name].apps++
			byName[e.Name].positions += i
		}
		for _, e := range environments {
			for _, name := range e.DependsOn {
				if upstream := byName[name]; upstream != nil {
					upstream.downstream = append(upstream.downstream, byName[e.Name])
					byName[e.Name].upstreams++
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

// inPromotionOrder puts each column after those that it depends on. Where apps
// disagree, it goes against the fewest; where none says, by the order in their files.
func inPromotionOrder(left []*column) []*column {
	var ordered []*column
	for len(left) > 0 {
		next := slices.MinFunc(left, func(a, b *column) int {
			return cmp.Or(a.upstreams-b.upstreams, a.positions*b.apps-b.positions*a.apps, cmp.Compare(a.name, b.name))
		})
		for _, c := range next.downstream {
			c.upstreams--
		}
		ordered, left = append(ordered, next), slices.DeleteFunc(left, func(c *column) bool { return c == next })
	}
	return ordered
}
