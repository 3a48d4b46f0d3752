package concurrency

import (
	"context"
	"errors"
	"testing"
)

func TestFailureIsRemembered(t *testing.T) {
	var m Memo[string, int]
	failure := errors.New("down")
	_, _ = m.Do(t.Context(), "a", func() (int, error) { return 0, failure })
	if _, err := m.Do(t.Context(), "a", func() (int, error) { return 1, nil }); !errors.Is(err, failure) {
		t.Errorf("got %v, want the first failure", err)
	}
	if got, err := m.Do(t.Context(), "b", func() (int, error) { return 2, nil }); got != 2 || err != nil {
		t.Errorf("another key gave %d, %v", got, err)
	}
}

func TestCancellationIsNotRemembered(t *testing.T) {
	var m Memo[string, int]
	ctx, cancel := context.WithCancel(t.Context())
	_, _ = m.Do(ctx, "a", func() (int, error) {
		cancel()
		if _, err := m.Do(ctx, "a", nil); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled waiter got %v", err)
		}
		return 0, ctx.Err()
	})
	if got, err := m.Do(t.Context(), "a", func() (int, error) { return 1, nil }); got != 1 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}
