package page

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-fn/keelson/pkg/internal/model/event"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
	"github.com/keelson-fn/keelson/pkg/internal/report/status"
)

// config reads environments such as "dev prod<dev", where prod depends on dev.
func config(environments string) status.Config {
	var c status.Config
	for word := range strings.FieldsSeq(environments) {
		names := strings.Split(word, "<")
		c.Environments = append(c.Environments, status.Environment{Name: names[0], DependsOn: names[1:], Health: "healthy"})
	}
	return c
}

func TestColumnsFollowPromotion(t *testing.T) {
	for name, c := range map[string]struct {
		apps []string
		want string
	}{
		"no gates":          {[]string{"test main"}, "test main"},
		"written backwards": {[]string{"prod<staging staging<dev dev"}, "dev staging prod"},
		"a skipped stage":   {[]string{"dev prod<dev", "dev prod<dev", "dev qa<dev staging<qa prod<staging"}, "dev qa staging prod"},
		"apps disagree":     {[]string{"a b<a", "b a<b", "b a<b"}, "b a"},
	} {
		var configs []status.Config
		for _, app := range c.apps {
			configs = append(configs, config(app))
		}
		if got := strings.Join(columns(configs), " "); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestRareEnvironmentsAndPreviewsShareAColumn(t *testing.T) {
	var r status.Report
	for i := range 30 {
		r.Configs = append(r.Configs, config(fmt.Sprintf("own-%02[1]d prod<own-%02[1]d", i)))
	}
	r.Configs[0].Environments = append(r.Configs[0].Environments, status.Environment{Name: "a-preview", Preview: "fix/<b>", Health: "failed"})
	if names := columns(r.Configs); len(names) != maxColumns || names[maxColumns-1] != "prod" || slices.Contains(names, "a-preview") {
		t.Errorf("the columns are %q", names)
	}
	page, err := HTML(&r)
	for _, want := range []string{">own-29<", "Preview of fix/&lt;b&gt;", "30 apps, none failed or blocked"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q (%v)", want, err)
		}
	}
}

func TestOnlyAProvenVersionIsDueForApproval(t *testing.T) {
	const reference = "web"
	heldBy := func(gate string) promotion.Wait { return promotion.Wait{Wait: event.Wait{Gate: gate}} }
	asks := heldBy("manual-judgement")
	asks.Approval = &promotion.Approval{Reference: reference, Cause: "needs approval", Command: "keelson approve --env prod"}
	for name, c := range map[string]struct {
		gates []promotion.Wait
		due   bool
	}{
		"alone":    {[]promotion.Wait{asks}, true},
		"frozen":   {[]promotion.Wait{asks, heldBy("freeze")}, true},
		"soaking":  {[]promotion.Wait{heldBy("depends-on"), asks}, false},
		"rejected": {[]promotion.Wait{heldBy("manual-judgement")}, false},
	} {
		if got := newWaiting(status.Waiting{Gates: c.gates}, reference).Due; got != c.due {
			t.Errorf("%s: due is %v", name, got)
		}
	}
}
