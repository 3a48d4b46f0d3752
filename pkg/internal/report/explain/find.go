package explain

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/output/layout"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// ParseObject reads KIND/[NAMESPACE/]NAME, where KIND may end in .GROUP.
func ParseObject(text string) (kube.ID, error) {
	parts := strings.Split(text, "/")
	if len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
		return kube.ID{}, fmt.Errorf("%q names no object; write KIND/NAME or KIND/NAMESPACE/NAME, like Deployment/web", text)
	}
	id := kube.ID{Name: parts[len(parts)-1]}
	id.Kind, id.Group, _ = strings.Cut(parts[0], ".")
	if len(parts) == 3 {
		id.Namespace = parts[1]
	}
	return id, nil
}

func spell(id kube.ID) string {
	if id.Namespace == "" {
		return id.Kind + "/" + id.Name
	}
	return id.Kind + "/" + id.Namespace + "/" + id.Name
}

type found struct {
	*krm.Object
	unit *krm.Unit
	id   kube.ID
}

// find returns the object that is meant, once for each stage or entry that has it.
func find(units []*krm.Unit, want kube.ID, q Question) ([]found, error) {
	var all, matching []found
	for _, u := range units {
		for _, o := range u.Objects {
			if o.Node == nil || path.Base(o.Path) == layout.Placeholder ||
				q.Environment != "" && o.Place.Environment != q.Environment || q.Account != "" && o.Place.Account != q.Account {
				continue
			}
			f := found{o, u, kube.Identify(o.Node)}
			all = append(all, f)
			if strings.EqualFold(f.id.Kind, want.Kind) && f.id.Name == want.Name &&
				cmp.Or(want.Namespace, f.id.Namespace) == f.id.Namespace && cmp.Or(want.Group, f.id.Group) == f.id.Group {
				matching = append(matching, f)
			}
		}
	}
	if len(matching) == 0 {
		return nil, fmt.Errorf("there is no object %s; %s", spell(want), closest(want, all))
	}
	for _, choice := range []struct {
		flag string
		of   func(found) string
	}{
		{"--config", func(f found) string { return f.Place.Config }},
		{"--env", func(f found) string { return f.Place.Environment }},
		{"--account", func(f found) string { return f.Place.Account }},
		{"--object", func(f found) string { return spell(f.id) }},
		{"--object", func(f found) string {
			f.id.Kind = strings.TrimSuffix(f.id.Kind+"."+f.id.Group, ".")
			return spell(f.id)
		}},
	} {
		if values := distinct(matching, choice.of); len(values) > 1 {
			return nil, fmt.Errorf("there are several of %s, so say which with %s; %s", spell(want), choice.flag, names.Suggest("", values))
		}
	}
	return matching, nil
}

func distinct(list []found, of func(found) string) []string {
	var values []string
	for _, f := range list {
		values = append(values, of(f))
	}
	return names.SortedUnique(values)
}

func closest(want kube.ID, all []found) string {
	if len(all) == 0 {
		return "nothing is rendered there"
	}
	distances := map[string]int{}
	list := distinct(all, func(f found) string {
		distances[spell(f.id)] = levenshtein.ComputeDistance(strings.ToLower(want.Kind), strings.ToLower(f.id.Kind)) + levenshtein.ComputeDistance(want.Name, f.id.Name)
		return spell(f.id)
	})
	slices.SortStableFunc(list, func(a, b string) int { return distances[a] - distances[b] })
	const shown = 5
	return "the closest are: " + strings.Join(list[:min(len(list), shown)], ", ")
}
