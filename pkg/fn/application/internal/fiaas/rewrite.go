package fiaas

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// rewrite is a rule that changes a host. Unlike Python, Go does not replace the
// empty match that follows (.*), and so does what the rule's author meant.
type rewrite struct {
	pattern     *regexp.Regexp
	replacement string // in Go's syntax
}

var escape = regexp.MustCompile(`\\(?:([1-9][0-9]?)|g<(\w+)>)?`)

// parseRewrite reads a rule in Python's syntax.
func parseRewrite(pattern, replacement string) (rewrite, error) {
	compiled, err := regexp.Compile(strings.NewReplacer(`\\`, `\\`, `\Z`, `\z`).Replace(pattern))
	if err != nil {
		return rewrite{}, fmt.Errorf("%w; write the pattern in RE2 syntax, which has no lookaround or backreferences", err)
	}
	if strings.Contains(replacement, "$") {
		return rewrite{}, errors.New(`a host cannot hold '$'; refer to a group as \1 or \g<name>`)
	}
	replacement = escape.ReplaceAllStringFunc(replacement, func(reference string) string {
		match := escape.FindStringSubmatch(reference)
		group := match[1] + match[2]
		index, notNumber := strconv.Atoi(group)
		if notNumber != nil {
			index = compiled.SubexpIndex(group)
		}
		if index < 0 || index > compiled.NumSubexp() {
			err = fmt.Errorf(`%s is no group of the pattern; refer to one as \1 or \g<name>`, reference)
		}
		return fmt.Sprintf("${%d}", index)
	})
	return rewrite{compiled, replacement}, err
}

// rewriteHost applies the first rule that matches at the host's start.
func (o *Options) rewriteHost(host string) string {
	for _, rule := range o.rewrites {
		if match := rule.pattern.FindStringIndex(host); match != nil && match[0] == 0 {
			return rule.pattern.ReplaceAllString(host, rule.replacement)
		}
	}
	return host
}
