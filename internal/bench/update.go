package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/keelson-fn/keelson/internal/testbed"
)

// maxInFlight is the number of requests in flight per host that docs/limits.md promises.
const maxInFlight = 32

func updateWithoutNews(l *lab) ([]row, error) {
	f, err := l.sharedFleet(1000)
	if err != nil {
		return nil, err
	}
	before, err := takeSnapshot(f.configs())
	if err != nil {
		return nil, err
	}
	var listings, manifestRequests, total int
	holds := true
	costs, err := race(l.runs, func() (cost, error) {
		earlier := len(l.registry.Requests())
		c, err := l.keelson("update", "update", f.configs()).run()
		requests := l.registry.Requests()[earlier:]
		listings = countRequests(requests, "/tags/list")
		manifestRequests = countRequests(requests, "/manifests/")
		total = len(requests)
		for i := range f.repositories {
			name := repositoryName(i)
			holds = holds && countRequests(requests, name+"/tags/list") == 1 && countRequests(requests, name+"/manifests/") <= 1
		}
		return c, err
	})
	if err != nil {
		return nil, err
	}
	touched, err := before.touched(f.configs())
	return []row{{
		work:     "`update` of 1,000 apps on 10 repositories, no news",
		measured: fmt.Sprintf("%v; %d tag listings and %d manifest requests, of %d in all; %d files touched", costs[0], listings, manifestRequests, total, touched),
		target:   "1 listing and at most 1 manifest request per repository",
		holds:    holds && touched == 0,
	}}, err
}

func countRequests(requests []string, part string) (n int) {
	for _, request := range requests {
		if strings.Contains(request, part) {
			n++
		}
	}
	return n
}

func updateSlowRegistry(l *lab) ([]row, error) {
	registry, err := testbed.StartRegistry()
	if err != nil {
		return nil, err
	}
	defer registry.Close()
	f, err := l.newFleet("fleet-200-repositories", 200, 200, registry)
	if err != nil {
		return nil, err
	}
	// Public registries want a token for each repository, which is the case with the most requests.
	registry.Wrap(testbed.TokenAuth("", ""))
	slow := &slowHost{delay: 50 * time.Millisecond}
	registry.Wrap(slow.wrap)
	round, requests := 0, 0
	costs, err := race(l.runs, func() (cost, error) {
		round++
		for i := range f.repositories {
			if _, err := registry.Push(repositoryName(i), fmt.Sprintf("1.%d.0", round), fmt.Sprint(round)); err != nil {
				return cost{}, err
			}
		}
		before, err := takeSnapshot(f.configs())
		if err != nil {
			return cost{}, err
		}
		earlier := len(registry.Requests())
		c, err := l.keelson("update", "update", f.configs()).run()
		if err != nil {
			return c, err
		}
		requests = len(registry.Requests()) - earlier
		touched, err := before.touched(f.configs())
		if err == nil && touched < f.apps {
			err = fmt.Errorf("each of %d apps has a new version, but only %d files changed", f.apps, touched)
		}
		return c, err
	})
	if err != nil {
		return nil, err
	}
	slow.mu.Lock()
	defer slow.mu.Unlock()
	return []row{{
		work:     "`update` of 200 repositories at 50 ms a request, each with a new version",
		measured: fmt.Sprintf("%v; %d requests, at most %d in flight", costs[0], requests, slow.peak),
		target:   fmt.Sprintf("under 3 s; at most %d in flight per host", maxInFlight),
		holds:    costs[0].wall < 3*time.Second && slow.peak <= maxInFlight,
	}}, nil
}

// slowHost delays each request, and notes how many waited at once.
type slowHost struct {
	delay time.Duration

	mu            sync.Mutex
	waiting, peak int
}

func (s *slowHost) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.addWaiting(1)
		time.Sleep(s.delay)
		s.addWaiting(-1)
		next.ServeHTTP(w, r)
	})
}

func (s *slowHost) addWaiting(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting += n
	s.peak = max(s.peak, s.waiting)
}
