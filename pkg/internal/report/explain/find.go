package explain

import (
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

// formatID writes an ID as ParseObject reads it, without the group.
func formatID(id kube.ID) string {
	if id.Namespace == "" {
		return id.Kind + "/" + id.Name
	}
	return id.Kind + "/" + id.Namespace + "/" + id.Name
}

// unitObject is a rendered object with the unit that it belongs to.
type unitObject struct {
	*krm.Object
	unit *krm.Unit
	id   kube.ID
}

// findObject returns the object that the user means, once for each stage or entry that has it.
// If several different objects match, the error names the flag that tells them apart.
func findObject(units []*krm.Unit, want kube.ID, q Question) ([]unitObject, error) {
	var all, matching []unitObject
	for _, u := range units {
		for _, o := range u.Objects {
			otherEnvironment := q.Environment != "" && o.Place.Environment != q.Environment
			otherAccount := q.Account != "" && o.Place.Account != q.Account
			if o.Node == nil || path.Base(o.Path) == layout.Placeholder || otherEnvironment || otherAccount {
				continue
			}
			f := unitObject{o, u, kube.Identify(o.Node)}
			all = append(all, f)
			namespaceMatches := want.Namespace == "" || want.Namespace == f.id.Namespace
			groupMatches := want.Group == "" || want.Group == f.id.Group
			if strings.EqualFold(f.id.Kind, want.Kind) && f.id.Name == want.Name && namespaceMatches && groupMatches {
				matching = append(matching, f)
			}
		}
	}
	if len(matching) == 0 {
		return nil, fmt.Errorf("there is no object %s; %s", formatID(want), suggestClosest(want, all))
	}
	for _, choice := range []struct {
		flag  string
		value func(unitObject) string
	}{
		{"--config", func(f unitObject) string { return f.Place.Config }},
		{"--env", func(f unitObject) string { return f.Place.Environment }},
		{"--account", func(f unitObject) string { return f.Place.Account }},
		{"--object", func(f unitObject) string { return formatID(f.id) }},
		{"--object", func(f unitObject) string {
			f.id.Kind = strings.TrimSuffix(f.id.Kind+"."+f.id.Group, ".")
			return formatID(f.id)
		}},
	} {
		if values := distinctValues(matching, choice.value); len(values) > 1 {
			return nil, fmt.Errorf("there are several of %s, so say which with %s; %s", formatID(want), choice.flag, names.Suggest("", values))
		}
	}
	return matching, nil
}

func distinctValues(list []unitObject, value func(unitObject) string) []string {
	var values []string
	for _, f := range list {
		values = append(values, value(f))
	}
	return names.SortedUnique(values)
}

// suggestClosest names the objects whose kind and name are most like the wanted ones.
func suggestClosest(want kube.ID, all []unitObject) string {
	if len(all) == 0 {
		return "nothing is rendered there"
	}
	distances := map[string]int{}
	list := distinctValues(all, func(f unitObject) string {
		kindDistance := levenshtein.ComputeDistance(strings.ToLower(want.Kind), strings.ToLower(f.id.Kind))
		distances[formatID(f.id)] = kindDistance + levenshtein.ComputeDistance(want.Name, f.id.Name)
		return formatID(f.id)
	})
	slices.SortStableFunc(list, func(a, b string) int { return distances[a] - distances[b] })
	const shown = 5
	return "the closest are: " + strings.Join(list[:min(len(list), shown)], ", ")
}
