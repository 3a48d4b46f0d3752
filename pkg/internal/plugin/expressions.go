package plugin

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

var opener = regexp.MustCompile(`\{"(Ref":|Fn::)`)

// Split cuts text at its CloudFormation expressions. Each part is a string, or
// an expression as a json.RawMessage.
func Split(text string) []any {
	var parts []any
	for from := 0; ; {
		at := opener.FindStringIndex(text[from:])
		if at == nil {
			if text != "" {
				parts = append(parts, text)
			}
			return parts
		}
		start := from + at[0]
		var expression json.RawMessage
		if json.NewDecoder(strings.NewReader(text[start:])).Decode(&expression) != nil {
			from += at[1]
			continue
		}
		if start > 0 {
			parts = append(parts, text[:start])
		}
		parts, text, from = append(parts, expression), text[start+len(expression):], 0
	}
}

// resolveExpressions replaces a manifest's expressions, which Flux cannot, by config.StackOutputs.
func (i *Instance) resolveExpressions(at api.Origin, text string) (string, bool) {
	var out strings.Builder
	ok := true
	for _, part := range Split(text) {
		expression, isExpression := part.(json.RawMessage)
		if !isExpression {
			out.WriteString(part.(string))
			continue
		}
		key := outputKey(expression)
		value := node.Get(i.Config(), "StackOutputs", key)
		if node.IsNull(value) {
			ok = false
			i.Findings.Errorf(at, "Flux cannot resolve the CloudFormation expression %s; give its value in the resource at %s, as config.StackOutputs: {%s: VALUE}",
				expression, i.Resource.Origin.Position(), node.Quote(key))
		}
		out.WriteString(node.Text(value))
	}
	return out.String(), ok
}

// outputKey is the name that a Ref, Fn::GetAtt or Fn::ImportValue asks for, and
// any other expression as compact JSON.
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
	compact, _ := json.Marshal(expression) // Split has decoded it
	return string(compact)
}
