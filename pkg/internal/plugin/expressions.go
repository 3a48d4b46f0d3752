package plugin

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

var expressionStart = regexp.MustCompile(`\{"(Ref":|Fn::)`)

// SplitExpressions cuts text at its CloudFormation expressions, such as {"Ref": "Name"}.
// Each part is either plain text as a string, or an expression as a json.RawMessage.
func SplitExpressions(text string) []any {
	var parts []any
	for from := 0; ; {
		match := expressionStart.FindStringIndex(text[from:])
		if match == nil {
			if text != "" {
				parts = append(parts, text)
			}
			return parts
		}
		start := from + match[0]
		var expression json.RawMessage
		if json.NewDecoder(strings.NewReader(text[start:])).Decode(&expression) != nil {
			from += match[1]
			continue
		}
		if start > 0 {
			parts = append(parts, text[:start])
		}
		parts = append(parts, expression)
		text = text[start+len(expression):]
		from = 0
	}
}

// resolveExpressions replaces each CloudFormation expression in a manifest by its value
// in the resource's config.StackOutputs, because Flux cannot evaluate expressions.
func (i *Instance) resolveExpressions(at api.Origin, text string) (string, bool) {
	var out strings.Builder
	ok := true
	for _, part := range SplitExpressions(text) {
		expression, isExpression := part.(json.RawMessage)
		if !isExpression {
			out.WriteString(part.(string))
			continue
		}
		key := outputKey(expression)
		value := node.Get(i.templateConfig(), "StackOutputs", key)
		if node.IsNull(value) {
			ok = false
			i.Findings.Errorf(at, "Flux cannot resolve the CloudFormation expression %s; give its value in the resource at %s, as config.StackOutputs: {%s: VALUE}",
				expression, i.Resource.Origin.Position(), node.Quote(key))
		}
		out.WriteString(node.Text(value))
	}
	return out.String(), ok
}

// outputKey returns an expression's key in config.StackOutputs: the name that a Ref,
// Fn::GetAtt or Fn::ImportValue asks for, or else the whole expression as compact JSON.
func outputKey(expression json.RawMessage) string {
	var named struct {
		Ref    string
		GetAtt []string `json:"Fn::GetAtt"`
		Import string   `json:"Fn::ImportValue"`
	}
	if json.Unmarshal(expression, &named) == nil {
		if name := named.Ref + strings.Join(named.GetAtt, ".") + named.Import; name != "" {
			return name
		}
	}
	compact, _ := json.Marshal(expression) // SplitExpressions returns only valid JSON
	return string(compact)
}
