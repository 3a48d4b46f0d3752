package node

import (
	"slices"
	"testing"
)

func TestChangedFollowsNamesThroughAChangeOfOrder(t *testing.T) {
	before := Map("replicas", 1, "paused", true, "containers", Seq(Map("name", "a", "image", "x"), Map("name", "b", "image", "y")))
	after := Map("replicas", "1", "containers", Seq(Map("name", "b", "image", "z"), Map("name", "a", "image", "x")), "extra", Map("k", "v"))
	want := []string{".replicas", ".paused", ".containers[b].image", ".extra"}
	if got := Changed(before, after); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Address(after, "containers", "0", "image"); got != want[2] {
		t.Errorf("the address is %q", got)
	}
	if !Overlap(".extra.k", ".extra") || Overlap(".extra", ".extras") {
		t.Error("Overlap must go by whole steps")
	}
}
