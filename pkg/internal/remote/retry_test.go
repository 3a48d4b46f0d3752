package remote

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// The tests under synctest run on a fake clock.

func TestRetryAfter(t *testing.T) {
	const now = "Mon, 05 Jan 2026 10:00:00 GMT"
	for _, c := range []struct {
		header  string
		wait    time.Duration
		refused bool
	}{
		{header: "7", wait: 7 * time.Second},
		{header: "Mon, 05 Jan 2026 10:00:20 GMT", wait: 20 * time.Second},
		{header: "Mon, 05 Jan 2026 09:00:00 GMT"},
		{header: "soon"},
		{header: "61", refused: true},
		{header: "99999999999999999999999", refused: true},
		{header: "Tue, 06 Jan 2026 10:00:00 GMT", refused: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			start, attempts := time.Now(), 0
			err := NewCaller(DefaultPolicy()).Do(t.Context(), "host", func(context.Context) error {
				if attempts++; attempts > 1 {
					return nil
				}
				return &busyError{retryAfter: retryAfter(http.Header{"Retry-After": {c.header}, "Date": {now}})}
			})
			if waited := time.Since(start).Truncate(time.Second); waited != c.wait || (err != nil) != c.refused {
				t.Errorf("%q: waited %s and got %v", c.header, waited, err)
			}
		})
	}
}

func TestAttemptsAreBounded(t *testing.T) {
	for failure, want := range map[error]int{io.ErrUnexpectedEOF: 5, context.DeadlineExceeded: 2, errors.New("refused"): 1} {
		synctest.Test(t, func(t *testing.T) {
			start, attempts := time.Now(), 0
			err := NewCaller(DefaultPolicy()).Do(t.Context(), "host", func(context.Context) error {
				attempts++
				return failure
			})
			if !errors.Is(err, failure) || attempts != want || time.Since(start) > 3*time.Second {
				t.Errorf("%v: %d attempts in %s gave %v", failure, attempts, time.Since(start), err)
			}
		})
	}
}

func TestInFlightIsCappedPerHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		caller, start := NewCaller(DefaultPolicy()), time.Now()
		var calls sync.WaitGroup
		for range 3 * DefaultPolicy().InFlight {
			for _, host := range []string{"a", "b"} {
				calls.Go(func() {
					_ = caller.Do(t.Context(), host, func(context.Context) error {
						time.Sleep(time.Second)
						return nil
					})
				})
			}
		}
		calls.Wait()
		if took := time.Since(start); took != 3*time.Second {
			t.Errorf("took %s, want three rounds of a second", took)
		}
	})
}

func TestQueueForSilentHostFailsTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		caller, start := NewCaller(DefaultPolicy()), time.Now()
		var calls sync.WaitGroup
		for range 1000 {
			calls.Go(func() {
				_ = caller.Do(t.Context(), "host", func(ctx context.Context) error {
					<-ctx.Done()
					return ctx.Err()
				})
			})
		}
		calls.Wait()
		if took := time.Since(start); took > 4*DefaultPolicy().Reply {
			t.Errorf("took %s", took)
		}
	})
}

func post(t *testing.T, handler http.HandlerFunc) (string, error) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	policy := DefaultPolicy()
	policy.Pause = time.Millisecond
	client := http.Client{Transport: NewTransport(policy, policy.Connections())}
	reply, err := client.Post(server.URL, "text/plain", strings.NewReader("hello"))
	if err != nil {
		return "", err
	}
	body, err := io.ReadAll(reply.Body)
	return string(body), errors.Join(err, reply.Body.Close())
}

func TestBrokenRepliesAreRetried(t *testing.T) {
	var requests atomic.Int32
	got, err := post(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch requests.Add(1) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			w.Header().Set("Content-Length", "100")
		case 3:
			w.WriteHeader(http.StatusBadGateway)
		}
		_, _ = w.Write(body)
	})
	if got != "hello" || err != nil || requests.Load() != 4 {
		t.Errorf("got %q, %v after %d requests", got, err, requests.Load())
	}
}

func TestEndlessReplyIsRefused(t *testing.T) {
	_, err := post(t, func(w http.ResponseWriter, _ *http.Request) {
		chunk := make([]byte, 1<<20)
		for {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	})
	if err == nil || !strings.Contains(err.Error(), "larger than 64 MiB") {
		t.Errorf("got %v", err)
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestBulkRepliesMayBeSlowAndLargeButNotSilent(t *testing.T) {
	for _, c := range []struct {
		gap        time.Duration
		mib, limit int
		want       string
	}{
		{gap: 50 * time.Second, mib: 65, limit: BulkPolicy().ReplyMiB},
		{gap: 70 * time.Second, mib: 1, limit: 2, want: "silent for 1m0s"},
		{mib: 3, limit: 2, want: "larger than 2 MiB"},
	} {
		synctest.Test(t, func(t *testing.T) {
			policy := BulkPolicy()
			policy.ReplyMiB = c.limit
			transport := NewTransport(policy, roundTripper(func(r *http.Request) (*http.Response, error) {
				body, w := io.Pipe()
				go func() {
					for range c.mib {
						select {
						case <-time.After(c.gap):
							_, _ = w.Write(make([]byte, 1<<20))
						case <-r.Context().Done():
							w.CloseWithError(r.Context().Err())
							return
						}
					}
					_ = w.Close()
				}()
				return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
			}))
			_, err := transport.RoundTrip(httptest.NewRequest(http.MethodGet, "/", nil))
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("%+v: got %v", c, err)
			}
		})
	}
}
