package tags

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

const huge = "99999999999999999999999999"

func mustOrder(t testing.TB, rule Rule) *Order {
	t.Helper()
	order, err := New(rule)
	if err != nil {
		t.Fatal(err)
	}
	return order
}

func TestOrdering(t *testing.T) {
	tests := map[string]struct {
		rule               Rule
		keyless, ascending string
	}{
		"integers": {
			Rule{Strategy: "increasing-tag"},
			"v7 1.2 build-7 latest - +-1",
			"-10 -9 -0 0 +6 007 7 9 10 9223372036854775808 " + huge,
		},
		"versions": {
			Rule{Strategy: "semver-tag"},
			"1.2.3.4 1.2.03 2024.01.15 V1.2.3 main 1.02 007 v vv1.0 1. 1..2 1.2- 1.2+ 1.2-a..b 1.2-é 1234abc",
			"0.4.1 v0.10.3 1.0.0 v1 v1.0.0 1.2-alpine 1.2 1.2.3-rc.01 1.2.3-rc_1 1.9.9 2.0.0-rc.1 2.0.0+a 2.0.0+b 2.0." + huge,
		},
		"pre-releases": {
			Rule{Strategy: "semver-tag"},
			"",
			"1.0.0-2 1.0.0-" + huge + " 1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0-beta.2 1.0.0-beta.11 1.0.0-rc10 1.0.0-rc9 1.0.0",
		},
		"bare numbers": {
			Rule{Strategy: "semver-tag"},
			"dev",
			"1 2024-01-15 1234567-dirty.1 1234567 20240115 20240115103000 0.0.1-rc.1 v1 1.1",
		},
		"branch builds": {
			Rule{Strategy: "branch-job-commit-by-job"},
			"main-h99.abc master-h.abc x-master-h5",
			"master-h3.abc master-h9.fff master-h10.aaa",
		},
		"version builds by job": {
			Rule{Strategy: "semver-job-commit-by-job"},
			"1.12.2-h9999.abc v1.2.3",
			"v9.0.0-h999.abc v1.12.2-h1188.35b8b29 v1-h1-h2000",
		},
		"version builds by version": {
			Rule{Strategy: "semver-job-commit-by-semver"},
			"v1.2.3 vx-h1.abc",
			"v1.12.2-h2000.a v1.12.3-rc.1-h1192.f876e5a v1.12.3-h9.fff v1.12.3-h10.aaa v2-h1.a",
		},
		"an expression is searched and its first match counts": {
			Rule{Strategy: "increasing-tag", CaptureGroupRegex: `b(\d+)|none`},
			"7 none",
			"x-b2-b99 a-b10",
		},
		"a v outside the group still marks a version": {
			Rule{Strategy: "semver-tag", CaptureGroupRegex: `^app-v?(?<version>.*)$`},
			"9.9.9",
			"app-1234567 app-1.5.0 app-v2",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			order := mustOrder(t, test.rule)
			ascending := strings.Fields(test.ascending)
			for _, tag := range strings.Fields(test.keyless) {
				if order.HasKey(tag) || order.Eligible(tag) || order.Compare(tag, ascending[0]) >= 0 {
					t.Errorf("%s should have no key and rank lowest", tag)
				}
			}
			for i, a := range ascending {
				if !order.HasKey(a) || !order.Eligible(a) {
					t.Errorf("%s should be eligible", a)
				}
				for j, b := range ascending {
					if got, want := order.Compare(a, b), cmp.Compare(i, j); got != want {
						t.Errorf("Compare(%s, %s) = %d, want %d", a, b, got, want)
					}
				}
			}
		})
	}
}

func TestBest(t *testing.T) {
	tests := []struct {
		rule       Rule
		tags, want string
	}{
		{Rule{Strategy: "semver-tag"}, "latest dev 20240115 1.9.9 v1.10.0 1.10.0", "v1.10.0"},
		{Rule{Strategy: "semver-tag"}, "latest 9 10", "10"},
		{Rule{Strategy: "semver-tag", ExcludeTags: `-rc`}, "1.9.9 2.0.0-rc.1", "1.9.9"},
		{Rule{Strategy: "semver-tag", ExcludeTags: `\.`}, "1.9.9 7", "7"},
		{Rule{Strategy: "semver-tag", SemverRange: "1.x"}, "v1.2 1.3.0-rc.1 2.0.0 " + huge + ".0.0", "v1.2"},
		{Rule{Strategy: "semver-tag", SemverRange: ">=1.0.0-0 <2.0.0-0"}, "1.2.0 1.3.0-rc_1 2.0.0-rc.1", "1.3.0-rc_1"},
		{Rule{Strategy: "semver-tag", SemverRange: ">=2"}, "2.0.0 2.0." + huge, "2.0." + huge},
		{Rule{Strategy: "semver-job-commit-by-semver", SemverRange: "~1.2"}, "v1.2.3-h9.f v1.2.3-h10.a v1.3.0-h11.b", "v1.2.3-h10.a"},
	}
	for _, test := range tests {
		order, tags := mustOrder(t, test.rule), strings.Fields(test.tags)
		for range tags {
			tags = append(tags[1:], tags[0])
			if got, err := order.Best(tags); got != test.want || err != nil {
				t.Errorf("%+v: Best(%v) = %q, %v; want %q", test.rule, tags, got, err, test.want)
			}
		}
	}
}

func TestBestSaysWhyNothingIsLeft(t *testing.T) {
	tests := []struct {
		rule       Rule
		tags, want string
	}{
		{Rule{Strategy: "semver-tag"}, "", "saw 0 tags: push one, or check the artifact's name"},
		{
			Rule{Strategy: "increasing-tag"}, "v7",
			"saw 1 tag and none can be deployed under increasing-tag: 1 not readable as an integer (v7)",
		},
		{
			Rule{Strategy: "branch-job-commit-by-job"}, "main-h1 main-h2",
			"saw 2 tags and none can be deployed under branch-job-commit-by-job: 2 not matching `^master-h(\\d+).*$` (main-h2, main-h1)",
		},
		{
			Rule{Strategy: "semver-tag", SemverRange: ">=2", ExcludeTags: "debug"},
			"1.0.0 1.1.0 1.2.0 1.10.0 latest dev 1234567 3.0.0-debug 2.1.0-rc.1",
			"saw 9 tags and none can be deployed under semver-tag: 1 followed only with `tag: latest` (latest); " +
				"1 excluded by excludeTags `debug` (3.0.0-debug); 1 not readable as a version (dev); " +
				`4 outside semverRange ">=2" (1.10.0, 1.2.0, 1.1.0, ...); ` +
				`1 with a pre-release suffix, which semverRange ">=2" admits only if its bounds have one, such as -0 (2.1.0-rc.1); ` +
				"1 passed over as a bare number among dotted versions (1234567)",
		},
	}
	for _, test := range tests {
		tags := strings.Fields(test.tags)
		for range 2 {
			slices.Reverse(tags)
			if _, err := mustOrder(t, test.rule).Best(tags); err == nil || err.Error() != test.want {
				t.Errorf("got  %v\nwant %s", err, test.want)
			}
		}
	}
}

func FuzzOrderLaws(f *testing.F) {
	f.Add("1.0.0", "v1.0.0", "1.0.0+a")
	f.Add("007", "7", "-0")
	f.Add("1.0.0-rc.01", "1.0.0-rc.1", "1.0.0-rc.a")
	f.Add("v1-h9.a", "v1-h10.a", "master-h010")
	f.Add("a01b", "a1", "a1-")
	f.Add("20240115", "v2", huge+".1")
	orders := []*Order{mustOrder(f, Rule{Strategy: "semver-tag", SemverRange: ">=1.0.0-0", CaptureGroupRegex: `(\d.*)?`, ExcludeTags: "x"})}
	for _, s := range strategies {
		orders = append(orders, mustOrder(f, Rule{Strategy: s.name}))
	}
	f.Fuzz(func(t *testing.T, a, b, c string) {
		for _, order := range orders {
			sorted := slices.SortedFunc(slices.Values([]string{a, b, c}), order.Compare)
			for i, low := range sorted {
				for _, high := range sorted[i:] {
					got := order.Compare(low, high)
					if got > 0 || got != -order.Compare(high, low) || (got == 0) != (low == high) {
						t.Fatalf("%+v is no total order on %q", order.rule, sorted)
					}
					if order.HasKey(low) && !order.HasKey(high) {
						t.Fatalf("%+v ranks %q, which has no key, above %q", order.rule, high, low)
					}
				}
			}
			best, err := order.Best([]string{c, a, b})
			if again, _ := order.Best(sorted); again != best {
				t.Fatalf("%+v picks %q or %q by listing order", order.rule, best, again)
			}
			if err == nil && (!order.Eligible(best) || slices.ContainsFunc(sorted[slices.Index(sorted, best):],
				func(tag string) bool { return tag != best && order.Eligible(tag) })) {
				t.Fatalf("%+v picks %q from %q", order.rule, best, sorted)
			}
		}
	})
}
