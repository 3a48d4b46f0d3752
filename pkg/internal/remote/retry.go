// Package remote holds what the clients in its subpackages share: time-outs, bounded retries,
// a cap on concurrent calls to a host, and the logins of a .netrc file.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxAttempts = 5
	// Each time-out costs a long wait, so time-outs get fewer attempts than other failures.
	maxTimeouts   = 2
	maxRetryAfter = time.Minute
)

// Policy sets the time-outs, pauses and size limits for calls to a host.
type Policy struct {
	// Connect bounds the wait for a connection and for its handshake. Reply bounds a whole attempt.
	Connect, Reply time.Duration
	// Idle, if set, takes the place of Reply: an attempt may last as long as it is never silent for this long.
	// Transport enforces Idle. Code that uses a Caller directly must enforce it itself.
	Idle time.Duration
	// ReplyMiB caps the size of a reply that Transport reads. Zero means 64.
	ReplyMiB int
	// Pause comes before the second attempt, and doubles for each one after it.
	Pause time.Duration
	// InFlight caps the attempts that run at once, per host.
	InFlight int
}

// DefaultPolicy returns the policy that docs/limits.md states.
func DefaultPolicy() Policy {
	return Policy{Connect: 4 * time.Second, Reply: 30 * time.Second, Pause: 150 * time.Millisecond, InFlight: 32}
}

// BulkPolicy returns the policy for git's packs, which may be large and slow.
func BulkPolicy() Policy {
	policy := DefaultPolicy()
	policy.Idle = time.Minute
	policy.ReplyMiB = 512
	return policy
}

// Caller applies a Policy. It is safe for concurrent use, and is meant to last for one run.
type Caller struct {
	policy Policy
	hosts  sync.Map // host name to *hostState
}

type hostState struct {
	// slots holds one value for each attempt in flight.
	slots chan struct{}
	// timeouts counts the attempts in a row that timed out.
	timeouts atomic.Int64
}

// NewCaller returns a Caller.
func NewCaller(policy Policy) *Caller { return &Caller{policy: policy} }

// Do calls attempt until it succeeds, fails permanently, or reaches maxAttempts or maxTimeouts.
func (c *Caller) Do(ctx context.Context, hostName string, attempt func(context.Context) error) error {
	timeouts := 0
	for n := 1; ; n++ {
		err := c.attemptOnce(ctx, hostName, attempt)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if !isTransient(err) {
			return err
		}
		if isTimeout(err) {
			timeouts++
			err = fmt.Errorf("%s did not answer in time: %w", hostName, err)
		}
		pause := c.policy.Pause << (n - 1)
		pause += rand.N(pause/4 + 1) // Calls that failed together should not retry together.
		if busy, ok := errors.AsType[*busyError](err); ok {
			if busy.retryAfter > maxRetryAfter {
				return fmt.Errorf("%w, and its Retry-After of %s is longer than the %s that Keelson waits; try again after that",
					err, busy.retryAfter.Round(time.Second), maxRetryAfter)
			}
			pause = max(pause, busy.retryAfter)
		}
		if n == maxAttempts || timeouts == maxTimeouts {
			return fmt.Errorf("%w (tried %d times); check the address and the network, or try again later", err, n)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (c *Caller) attemptOnce(ctx context.Context, hostName string, attempt func(context.Context) error) error {
	stored, _ := c.hosts.LoadOrStore(hostName, &hostState{slots: make(chan struct{}, c.policy.InFlight)})
	host := stored.(*hostState)
	select {
	case host.slots <- struct{}{}:
		defer func() { <-host.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// Give up on a silent host, or every call in its queue would wait for a time-out of its own.
	if host.timeouts.Load() >= int64(maxTimeouts*c.policy.InFlight) {
		return fmt.Errorf("%s has stopped answering; check the network, or try again later", hostName)
	}
	bounded := ctx
	if c.policy.Idle == 0 {
		var cancel context.CancelFunc
		bounded, cancel = context.WithTimeout(ctx, c.policy.Reply)
		defer cancel()
	}
	err := attempt(bounded)
	switch {
	case ctx.Err() != nil: // The caller cancelled, which says nothing about the host.
	case isTimeout(err):
		host.timeouts.Add(1)
	default:
		host.timeouts.Store(0)
	}
	return err
}

func isTimeout(err error) bool {
	netErr, ok := errors.AsType[net.Error](err)
	return ok && netErr.Timeout()
}

// isTransient tells a busy server or a broken connection from a refusal, such as a bad certificate.
func isTransient(err error) bool {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return !dns.IsNotFound
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op != "remote error" // crypto/tls reports the server's refusal this way.
	}
	if _, ok := errors.AsType[*busyError](err); ok {
		return true
	}
	if isTimeout(err) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return true
	}
	// net/http does not export these errors.
	for _, text := range []string{"http2: ", "stream error: ", "server closed idle connection"} {
		if strings.Contains(err.Error(), text) {
			return true
		}
	}
	return false
}
