package fiaas

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// rewriteRule is one host-rewrite-rule. FIAAS runs these in Python, which also
// replaces the empty match that follows (.*). Go does not, and that is what the
// rule's author meant.
type rewriteRule struct {
	pattern     *regexp.Regexp
	replacement string // in Go's syntax
}

// groupReference matches \1 and \g<name> in a replacement, and also any other
// backslash, so that it is reported.
var groupReference = regexp.MustCompile(`\\(?:([1-9][0-9]?)|g<(\w+)>)?`)

// parseRewrite reads a rule in Python's syntax.
func parseRewrite(pattern, replacement string) (rewriteRule, error) {
	compiled, err := regexp.Compile(strings.NewReplacer(`\\`, `\\`, `\Z`, `\z`).Replace(pattern))
	if err != nil {
		return rewriteRule{}, fmt.Errorf("%w; write the pattern in RE2 syntax, which has no lookaround or backreferences", err)
	}
	if strings.Contains(replacement, "$") {
		return rewriteRule{}, errors.New(`a host cannot hold '$'; refer to a group as \1 or \g<name>`)
	}
	replacement = groupReference.ReplaceAllStringFunc(replacement, func(reference string) string {
		match := groupReference.FindStringSubmatch(reference)
		group := match[1] + match[2]
		index, parseErr := strconv.Atoi(group)
		if parseErr != nil {
			index = compiled.SubexpIndex(group)
		}
		if index < 0 || index > compiled.NumSubexp() {
			err = fmt.Errorf(`%s is no group of the pattern; refer to one as \1 or \g<name>`, reference)
		}
		return fmt.Sprintf("${%d}", index)
	})
	return rewriteRule{compiled, replacement}, err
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
