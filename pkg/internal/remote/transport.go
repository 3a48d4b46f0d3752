package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"strconv"
	"time"
)

const maxReplyMiB = 64

// Transport sends HTTP requests under a Policy. It reads each reply whole, so that a
// connection that breaks half-way is retried too.
type Transport struct {
	caller *Caller
	base   http.RoundTripper
	read   func(io.Reader) error // set by Streaming; nil means that replies are buffered
}

// NewTransport returns a Transport that sends through base.
func NewTransport(policy Policy, base http.RoundTripper) *Transport {
	return &Transport{caller: NewCaller(policy), base: base}
}

// Streaming returns a Transport that hands the body of a 200 reply to read as it
// arrives, anew on each attempt, and keeps none of it. It shares t's cap on calls.
func (t *Transport) Streaming(read func(io.Reader) error) *Transport {
	return &Transport{caller: t.caller, base: t.base, read: read}
}

// Connections returns a connection pool that suits the policy, as a base for NewTransport.
func (p Policy) Connections() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: p.Connect}).DialContext,
		TLSHandshakeTimeout: p.Connect,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: p.InFlight,
		IdleConnTimeout:     p.Reply,
	}
}

// RoundTrip returns an error, not a reply, when the server stays busy (429 or 5xx).
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte // kept, so that each attempt can send it again
	if request.Body != nil {
		var err error
		body, err = io.ReadAll(request.Body)
		if err := errors.Join(err, request.Body.Close()); err != nil {
			return nil, err
		}
	}
	var reply *http.Response
	err := t.caller.Do(request.Context(), request.URL.Host, func(ctx context.Context) (err error) {
		ctx, watch := watchIdle(ctx, t.caller.policy.Idle)
		attempt := request.Clone(ctx)
		if len(body) > 0 {
			attempt.Body = io.NopCloser(watch.reader(bytes.NewReader(body)))
		}
		reply, err = t.send(attempt, watch)
		return watch.end(err)
	})
	return reply, err
}

func (t *Transport) send(request *http.Request, watch *idleWatch) (*http.Response, error) {
	reply, err := t.base.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	stream := reply.Body
	defer func() { _ = stream.Close() }()
	// 501 is how some servers say that they lack a method, which will not change.
	if code := reply.StatusCode; code == http.StatusTooManyRequests || (code >= 500 && code != http.StatusNotImplemented) {
		return nil, &busyError{status: reply.Status, retryAfter: retryAfter(reply.Header)}
	}
	if t.read != nil && reply.StatusCode == http.StatusOK {
		if err := t.read(watch.reader(stream)); err != nil {
			return nil, err
		}
		reply.Body = http.NoBody
		return reply, nil
	}
	body, err := t.caller.policy.ReadAll(watch.reader(stream))
	if err != nil {
		return nil, err
	}
	reply.Body = io.NopCloser(bytes.NewReader(body))
	return reply, nil
}

// ReadAll reads a whole reply, or fails if it is larger than the policy allows.
func (p Policy) ReadAll(reply io.Reader) ([]byte, error) {
	limit := int64(cmp.Or(p.ReplyMiB, maxReplyMiB))
	body, err := io.ReadAll(io.LimitReader(reply, limit<<20+1))
	if err != nil {
		return nil, err
	}
	if int64(len(body)) > limit<<20 {
		return nil, fmt.Errorf("the reply is larger than %d MiB; check that the address is right", limit)
	}
	return body, nil
}

// busyError is a 429 or 5xx reply, which is worth another attempt.
type busyError struct {
	status     string
	retryAfter time.Duration
}

func (e *busyError) Error() string { return "the server answered " + e.status }

// retryAfter returns the wait that a reply asks for, or zero.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 64); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(min(seconds, math.MaxInt32)) * time.Second
	}
	when, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The server's clock may differ from ours.
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return when.Sub(now)
	}
	return time.Until(when)
}
