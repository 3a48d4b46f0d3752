package testbed

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Middleware changes how a server answers.
type Middleware func(next http.Handler) http.Handler

// httpServer is a loopback server that records its requests and can be wrapped while it runs.
type httpServer struct {
	server *http.Server
	addr   string

	mu       sync.Mutex
	handler  http.Handler
	requests []string
}

func listen() (net.Listener, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("listen on loopback: %w", err)
	}
	return listener, nil
}

func quietLog() *log.Logger { return log.New(io.Discard, "", 0) }

func startHTTP(handler http.Handler) (*httpServer, error) {
	listener, err := listen()
	if err != nil {
		return nil, err
	}
	s := &httpServer{addr: listener.Addr().String(), handler: handler}
	s.server = &http.Server{Handler: http.HandlerFunc(s.serve), ErrorLog: quietLog(), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.server.Serve(listener) }() // Serve ends with an error on Close.
	return s, nil
}

func (s *httpServer) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r.Method+" "+r.URL.Path)
	handler := s.handler
	s.mu.Unlock()
	handler.ServeHTTP(w, r)
}

// Wrap puts middleware in front of the server's handler, including any middleware added earlier.
func (s *httpServer) Wrap(middleware Middleware) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler = middleware(s.handler)
}

// Requests returns every HTTP request so far as "METHOD /path", in order of arrival.
func (s *httpServer) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Count returns how many of Requests equal request.
func (s *httpServer) Count(request string) int {
	return len(slices.DeleteFunc(s.Requests(), func(r string) bool { return r != request }))
}

// Close stops the server and drops its connections.
func (s *httpServer) Close() { _ = s.server.Close() }
