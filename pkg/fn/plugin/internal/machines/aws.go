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

func (r *renderer) stack(name string, instances []*plugin.Instance, of func(*plugin.Cluster) plugin.Stack, init cfnInit) {
	f := fragment{Metadata: init.metadata(), Resources: map[string]json.RawMessage{}, Outputs: map[string]json.RawMessage{}}
	taken := newClaims("the stack " + name)
	merge := func(i *plugin.Instance, c *plugin.Content, what string, into map[string]json.RawMessage) {
		for _, m := range r.members(i, c) {
			if taken.first(i, c.Origin, what+m.name, meaning(m.value)) {
				into[m.name] = m.value
			}
		}
	}
	for _, i := range instances {
		stack := of(&i.Spec.Cluster)
		merge(i, stack.Resources, "the resource ", f.Resources)
		merge(i, stack.Outputs, "the output ", f.Outputs)
		f.Tags = append(f.Tags, r.tags(i, stack.Tags, taken)...)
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

// tags returns those that no plugin has given yet.
func (r *renderer) tags(i *plugin.Instance, c *plugin.Content, taken claims) (added []json.RawMessage) {
	const form = `tags have the form {"Tags": [{"Key": "…", "Value": "…"}]}`
	for _, m := range r.members(i, c) {
		var tags []json.RawMessage
		if m.name != "Tags" || json.Unmarshal(m.value, &tags) != nil {
			r.Errorf(c.Origin, form)
		}
		for _, tag := range tags {
			fields, _ := meaning(tag).(map[string]any)
			key, _ := json.Marshal(fields["Key"]) // it was decoded from JSON, and may be an expression
			if fields["Key"] == nil {
				r.Errorf(c.Origin, form)
			} else if taken.first(i, c.Origin, "the tag "+string(key), fields) {
				added = append(added, tag)
			}
		}
	}
	return added
}

type member struct {
	name  string
	value json.RawMessage
}

// members renders content that gives one JSON object or nothing. Unlike a map, it keeps a name that is repeated.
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
	if fault, is := errors.AsType[*json.SyntaxError](err); is {
		r.Errorf(c.Origin, "as rendered for %s (%s), line %d is not JSON: %v",
			i.Place.Environment, i.Place.Account, 1+strings.Count(text[:max(fault.Offset-1, 0)], "\n"), err)
		return nil
	}
	if err != nil {
		r.Errorf(c.Origin, "this must give one JSON object, or nothing")
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	_, _ = decoder.Token() // the text is valid, so none of these fails
	for decoder.More() {
		var m member
		name, _ := decoder.Token()
		m.name, _ = name.(string)
		_ = decoder.Decode(&m.value)
		all = append(all, m)
	}
	return all
}

// meaning decodes valid JSON, so that spacing and the order of keys do not count.
func meaning(data json.RawMessage) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

// cfnInit has, by plugin, the files and units whose text holds an expression.
type cfnInit map[string]*initConfig

type initConfig struct {
	Files    map[string]any `json:"files,omitempty"`
	Commands map[string]any `json:"commands,omitempty"`
}

func (c cfnInit) of(plugin string) *initConfig {
	if c[plugin] == nil {
		c[plugin] = &initConfig{map[string]any{}, map[string]any{}}
	}
	return c[plugin]
}

func (c cfnInit) addFile(pluginName string, f file) {
	c.of(pluginName).Files[f.path] = map[string]any{"mode": "00" + f.mode, "content": map[string]any{"Fn::Join": []any{"", plugin.Split(f.text)}}}
}

func (c cfnInit) addUnit(plugin, unit string) {
	c.of(plugin).Commands["start-"+unit] = map[string]any{"command": startCommand(unit)}
}

// metadata has a config set for each plugin, and a default one, which cfn-init runs unasked, of them all.
func (c cfnInit) metadata() map[string]any {
	if len(c) == 0 {
		return nil
	}
	sets := map[string][]string{}
	init := map[string]any{"configSets": sets}
	for _, plugin := range slices.Sorted(maps.Keys(c)) {
		name := "plugin-" + plugin
		init[name], sets[name], sets["default"] = c[plugin], []string{name}, append(sets["default"], name)
	}
	return map[string]any{"AWS::CloudFormation::Init": init}
}

type statement struct {
	Effect           string
	Action, Resource []string
}

func (r *renderer) policy(g group) {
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
