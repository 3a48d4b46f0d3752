package machines

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/internal/plugin"
)

// fragment is a part of a CloudFormation template.
type fragment struct {
	Metadata  map[string]any             `json:",omitempty"`
	Resources map[string]json.RawMessage `json:",omitempty"`
	Outputs   map[string]json.RawMessage `json:",omitempty"`
	Tags      []json.RawMessage          `json:",omitempty"`
}

// addStack adds the file with all that the plugins contribute to one CloudFormation stack, if there is anything.
func (r *renderer) addStack(name string, instances []*plugin.Instance, stackOf func(*plugin.Cluster) plugin.Stack, init cfnInit) {
	f := fragment{Metadata: init.metadata(), Resources: map[string]json.RawMessage{}, Outputs: map[string]json.RawMessage{}}
	taken := newClaims("the stack " + name)
	merge := func(i *plugin.Instance, c *plugin.Content, what string, into map[string]json.RawMessage) {
		for _, m := range r.members(i, c) {
			if taken.claim(i, c.Origin, what+m.name, decodeJSON(m.value)) {
				into[m.name] = m.value
			}
		}
	}
	for _, i := range instances {
		stack := stackOf(&i.Spec.Cluster)
		merge(i, stack.Resources, "the resource ", f.Resources)
		merge(i, stack.Outputs, "the output ", f.Outputs)
		f.Tags = append(f.Tags, r.newTags(i, stack.Tags, taken)...)
	}
	if len(f.Metadata)+len(f.Resources)+len(f.Outputs)+len(f.Tags) == 0 {
		return
	}
	use := "CloudFormation: merge into the template of the stack " + name
	if len(f.Tags) > 0 {
		use += "; Tags go on the stack or its Auto Scaling group"
	}
	if len(f.Metadata) > 0 {
		use += "; Metadata goes on the machines' resource, for cfn-init"
	}
	r.addJSON("cloudformation/"+name+".json", use, f)
}

// newTags renders a plugin's tags, and returns the tags that no plugin has set yet.
func (r *renderer) newTags(i *plugin.Instance, c *plugin.Content, taken claims) (added []json.RawMessage) {
	const form = `tags have the form {"Tags": [{"Key": "…", "Value": "…"}]}`
	for _, m := range r.members(i, c) {
		var tags []json.RawMessage
		if m.name != "Tags" || json.Unmarshal(m.value, &tags) != nil {
			r.Errorf(c.Origin, form)
		}
		for _, tag := range tags {
			fields, _ := decodeJSON(tag).(map[string]any)
			key, _ := json.Marshal(fields["Key"]) // a key may be an expression; encoding what was just decoded cannot fail
			if fields["Key"] == nil {
				r.Errorf(c.Origin, form)
			} else if taken.claim(i, c.Origin, "the tag "+string(key), fields) {
				added = append(added, tag)
			}
		}
	}
	return added
}

// member is a name and its value in a JSON object.
type member struct {
	name  string
	value json.RawMessage
}

// members renders content, which must give one JSON object or nothing, and returns the object's
// members in order. Unlike a map, the list keeps a repeated name, so that the conflict can be reported.
func (r *renderer) members(i *plugin.Instance, c *plugin.Content) (all []member) {
	if c == nil {
		return nil
	}
	text, ok := r.text(i, c)
	if !ok || strings.TrimSpace(text) == "" {
		return nil
	}
	var object map[string]json.RawMessage
	err := json.Unmarshal([]byte(text), &object)
	if fault, ok := errors.AsType[*json.SyntaxError](err); ok {
		r.Errorf(c.Origin, "as rendered for %s (%s), line %d is not JSON: %v",
			i.Place.Environment, i.Place.Account, 1+strings.Count(text[:max(fault.Offset-1, 0)], "\n"), err)
		return nil
	}
	if err != nil {
		r.Errorf(c.Origin, "this must give one JSON object, or nothing")
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	_, _ = decoder.Token() // the text is valid, so none of the decoder's calls can fail
	for decoder.More() {
		var m member
		name, _ := decoder.Token()
		m.name, _ = name.(string)
		_ = decoder.Decode(&m.value)
		all = append(all, m)
	}
	return all
}

// decodeJSON decodes valid JSON, so that a comparison ignores spacing and the order of keys.
func decodeJSON(data json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

// cfnInit has, by plugin, the files and systemd units whose text holds a CloudFormation expression.
// Only CloudFormation can resolve that, so cfn-init installs them instead of cloud-init.
type cfnInit map[string]*initConfig

type initConfig struct {
	Files    map[string]any `json:"files,omitempty"`
	Commands map[string]any `json:"commands,omitempty"`
}

func (c cfnInit) configFor(pluginName string) *initConfig {
	if c[pluginName] == nil {
		c[pluginName] = &initConfig{Files: map[string]any{}, Commands: map[string]any{}}
	}
	return c[pluginName]
}

func (c cfnInit) addFile(pluginName string, f file) {
	content := map[string]any{"Fn::Join": []any{"", plugin.SplitExpressions(f.text)}}
	c.configFor(pluginName).Files[f.path] = map[string]any{"mode": "00" + f.mode, "content": content}
}

func (c cfnInit) addUnit(pluginName, unit string) {
	c.configFor(pluginName).Commands["start-"+unit] = map[string]any{"command": startCommand(unit)}
}

// metadata returns the Metadata that cfn-init reads. It has a config set for each plugin, and
// the set "default" with all plugins, which cfn-init runs if it is given no other.
func (c cfnInit) metadata() map[string]any {
	if len(c) == 0 {
		return nil
	}
	sets := map[string][]string{}
	init := map[string]any{"configSets": sets}
	for _, pluginName := range slices.Sorted(maps.Keys(c)) {
		name := "plugin-" + pluginName
		init[name] = c[pluginName]
		sets[name] = []string{name}
		sets["default"] = append(sets["default"], name)
	}
	return map[string]any{"AWS::CloudFormation::Init": init}
}

type statement struct {
	Effect           string
	Action, Resource []string
}

func (r *renderer) addIAMPolicy(g group) {
	var all []statement
	for _, i := range g.instances {
		for _, given := range g.role(&i.Spec.Cluster).IAM.Policy.Statements {
			s := statement{given.Effect, given.Actions, given.Resources}
			words := strings.Join(slices.Concat(s.Action, s.Resource), " ")
			switch {
			case s.Effect != "Allow" && s.Effect != "Deny":
				r.Errorf(given.Origin.At("effect"), "this must be Allow or Deny")
			case len(s.Action) == 0 || len(s.Resource) == 0:
				r.Errorf(given.Origin, "a statement needs at least one action and one resource")
			case strings.Contains(words, "{{") || hasExpression(words):
				r.Errorf(given.Origin, "a statement takes no template or expression; write it as an AWS::IAM::ManagedPolicy under cloudformation")
			case !slices.ContainsFunc(all, func(other statement) bool { return reflect.DeepEqual(s, other) }):
				all = append(all, s)
			}
		}
	}
	if len(all) > 0 {
		r.addJSON(g.folder+"/iam-policy.json", "AWS IAM: a policy for the role of "+g.title, struct {
			Version   string
			Statement []statement
		}{"2012-10-17", all})
	}
}
