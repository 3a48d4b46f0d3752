// Package page draws a status report as one HTML page that loads no other file.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/report/status"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// HTML returns the report as a complete HTML document.
func HTML(r *status.Report) (string, error) {
	css, js := compact(style), compact(script)
	page, err := template.New("page").Funcs(template.FuncMap{
		"age":    r.Age,
		"when":   func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") },
		"style":  func() template.CSS { return template.CSS(css) },
		"script": func() template.JS { return template.JS(js) },
		// The data: image is an empty icon, without which a browser asks the server for one.
		"policy": func() string {
			return "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src " + policyHash(css) + "; script-src " + policyHash(js)
		},
	}).Parse(compact(markup))
	if err != nil {
		return "", err
	}
	var out strings.Builder
	if err := page.Execute(&out, newFleet(r)); err != nil {
		return "", err
	}
	// The page may be printed to a log. HTML escaping lets through the control characters and commands
	// that a terminal or a CI runner would act on, and the Unicode marks that reverse text.
	return escape.Lines(compact(out.String())), nil
}

// compact drops indentation and blank lines, which would be repeated for every app.
func compact(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line = strings.Trim(line, " \t\r\n"); line != "" {
			out.WriteString(line + "\n")
		}
	}
	return out.String()
}

// policyHash returns the hash by which a Content-Security-Policy allows an inline style or script.
func policyHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
