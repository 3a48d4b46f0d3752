package testbed

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
)

// BasicAuth refuses requests that lack this user and password.
func BasicAuth(user, password string) Middleware {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if u, p, _ := r.BasicAuth(); u != user || p != password {
				w.Header().Set("WWW-Authenticate", `Basic realm="testbed"`)
				http.Error(w, "authentication required", http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

// TokenAuth makes a registry work like the public ones: /token trades the user
// and password for a bearer token that is good for one repository.
func TokenAuth(user, password string) Middleware {
	issueToken := BasicAuth(user, password)(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]string{"token": r.URL.Query().Get("scope")})
	}))
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/token" {
				issueToken.ServeHTTP(w, r)
				return
			}
			scope, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer repository:")
			repository, _, _ := strings.Cut(scope, ":")
			if !ok || !strings.HasPrefix(r.URL.Path, "/v2/"+repository+"/") {
				w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="http://%s/token",service="testbed"`, r.Host))
				http.Error(w, "authentication required", http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
}

// Fail answers the next n requests with status, and with a Retry-After header unless retryAfter is empty.
func Fail(n, status int, retryAfter string) Middleware {
	var seen atomic.Int64
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if seen.Add(1) > int64(n) {
				next.ServeHTTP(w, r)
				return
			}
			if retryAfter != "" {
				w.Header().Set("Retry-After", retryAfter)
			}
			http.Error(w, http.StatusText(status), status)
		})
	}
}

// Paging makes a registry hand out tag lists size tags at a time, joined by Link headers.
func Paging(size int) Middleware {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasSuffix(r.URL.Path, "/tags/list") {
				next.ServeHTTP(w, r)
				return
			}
			whole := r.Clone(r.Context())
			whole.URL.RawQuery = ""
			reply := httptest.NewRecorder()
			next.ServeHTTP(reply, whole)
			var list struct {
				Name string   `json:"name"`
				Tags []string `json:"tags"`
			}
			if reply.Code != http.StatusOK || json.Unmarshal(reply.Body.Bytes(), &list) != nil {
				next.ServeHTTP(w, r)
				return
			}
			last := r.URL.Query().Get("last")
			list.Tags = slices.DeleteFunc(list.Tags, func(tag string) bool { return tag <= last })
			if len(list.Tags) > size {
				list.Tags = list.Tags[:size]
				w.Header().Set("Link", fmt.Sprintf(`<%s?n=%d&last=%s>; rel="next"`, r.URL.Path, size, url.QueryEscape(list.Tags[size-1])))
			}
			_ = json.NewEncoder(w).Encode(list)
		})
	}
}
