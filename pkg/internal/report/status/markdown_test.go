package status

import (
	"fmt"
	"strings"
	"testing"
)

func TestMarkdownEscapes(t *testing.T) {
	const text = "a|\"]<b>`\n@x"
	r := Report{Configs: []Config{{Name: "shop", Environments: []Environment{
		{Name: "end", Health: "failed", Reason: text, Artifacts: []Artifact{{Reference: text}}},
	}}}}
	got := r.Markdown()
	for _, want := range []string{"a\\|\"]&lt;b&gt;\\`", "@\u200Bx", `n1["end<br>a#124;#34;#93;#60;b#62;#96;`} {
		if !strings.Contains(got, want) || strings.Contains(got, "\n@") {
			t.Errorf("want %q, on one line, in\n%s", want, got)
		}
	}
}

func TestMarkdownOfALargeFleet(t *testing.T) {
	var r Report
	for i := range 3000 {
		r.Configs = append(r.Configs, Config{Name: fmt.Sprint("app", i), Environments: []Environment{
			{Name: "test", Health: "healthy"}, {Name: "prod", Health: "healthy", DependsOn: []string{"test"}},
		}})
	}
	r.Configs[2999].Environments[1].Health = "failed"
	got := r.Markdown()
	if len(got) > 65_536 {
		t.Errorf("%d bytes do not fit in a comment", len(got))
	}
	for _, want := range []string{"| app2999 | prod | - | - | **failed** |", "of 6000 rows do not fit", `n1["prod<br>1 failed<br>2999 healthy"]`, "n2 --> n1\n```"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q", want)
		}
	}
}
