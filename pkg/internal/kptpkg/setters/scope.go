package setters

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

const (
	setterPrefix       = "io.k8s.cli.setters."
	substitutionPrefix = "io.k8s.cli.substitutions."
	refPrefix          = "#/definitions/"
)

// scope is a Kptfile with the documents that it governs.
type scope struct {
	*applier
	kptfile   Document // has no Root in the scope of the documents that are below no Kptfile
	documents []Document

	openAPI        *yaml.Node
	setters        map[string]*setter
	substitutions  map[string]*yaml.Node
	pipelineValues []*yaml.Node      // the mappings from which the pipeline's apply-setters take their values
	formerValues   map[string]string // by name, what a field marked `# kpt-set: ${name}` held before anything was set
	rendered       map[string]bool   // the names that templates have used
}

// setter is a name with its current value: a variable's, or else the package's default.
type setter struct {
	Variable
	given      bool       // whether the value comes from a variable
	definition *yaml.Node // nil unless the Kptfile has one in the style of kpt 0.x
}

// fields returns the part of the definition that holds the setter's name and value.
func (st *setter) fields() *yaml.Node { return node.Get(st.definition, "x-k8s-cli", "setter") }

// text returns the value that fields and templates receive.
func (st *setter) text() string {
	if mapped := node.Get(st.fields(), "enumValues", st.Value); mapped != nil {
		return node.Text(mapped)
	}
	return st.Value
}

// inKptfile returns the position of a node of the openAPI section, which may be stored as text in an annotation.
func (s *scope) inKptfile(n *yaml.Node) position {
	if stored := node.Get(s.kptfile.Root, "metadata", "annotations", annotationOpenAPI); stored != nil {
		return position{s.kptfile.File, stored.Line + n.Line}
	}
	return position{s.kptfile.File, n.Line}
}

// defineSetters gathers the defaults, and lays the variables over them.
func (s *scope) defineSetters() {
	s.setters = map[string]*setter{}
	s.substitutions = map[string]*yaml.Node{}
	s.rendered = map[string]bool{}
	s.readOpenAPI()
	s.readPipeline()
	for _, name := range slices.Sorted(maps.Keys(s.variables)) {
		st := cmp.Or(s.setters[name], &setter{})
		wantsList := st.IsList
		st.Variable = s.variables[name]
		st.given = true
		s.setters[name] = st
		if st.definition != nil {
			s.conformToDefinition(st, wantsList)
		}
	}
	for _, name := range strings.Fields(kube.Annotation(s.kptfile.Root, annotationRendered)) {
		if _, given := s.variables[name]; given {
			s.warn(position{file: s.kptfile.File}, "sync has rendered %s into templates of this package, and those keep that value; set it in the ClusterPackages instead", name)
		}
	}
}

// readOpenAPI takes the setters and substitutions of a kpt 0.x package from its Kptfile.
func (s *scope) readOpenAPI() {
	s.openAPI = node.Get(s.kptfile.Root, "openAPI")
	if stored := kube.Annotation(s.kptfile.Root, annotationOpenAPI); stored != "" {
		roots, err := node.Parse([]byte(stored))
		if err != nil || len(roots) != 1 {
			s.fail(position{file: s.kptfile.File}, "the annotation %s is damaged; run keelson sync", annotationOpenAPI)
			return
		}
		s.openAPI = roots[0]
	}
	if s.openAPI == nil {
		return
	}
	expanded, err := node.Expand(s.openAPI)
	if err != nil {
		s.fail(position{file: s.kptfile.File}, "%v", err)
		return
	}
	*s.openAPI = *expanded
	for key, definition := range node.Fields(node.Get(s.openAPI, "definitions")) {
		if name, ok := strings.CutPrefix(key.Value, substitutionPrefix); ok {
			s.substitutions[name] = definition
		}
		name, ok := strings.CutPrefix(key.Value, setterPrefix)
		if !ok {
			continue
		}
		st := &setter{definition: definition}
		fields := st.fields()
		if !node.IsMap(fields) {
			s.fail(s.inKptfile(key), "the setter %s has no x-k8s-cli.setter; add that, with its name and value", name)
			continue
		}
		st.Variable = Variable{Name: name, Value: node.Text(fields, "value"), List: itemTexts(node.Get(fields, "listValues"))}
		st.IsList = len(st.List) > 0 || node.Text(definition, "type") == "array"
		s.setters[name] = st
		if _, given := s.variables[name]; !given && node.Text(fields, "required") == "true" && node.Text(fields, "isSet") != "true" {
			s.warn(s.inKptfile(key), "the setter %s is required, and keeps its default; add a variable for it", name)
		}
	}
}

// readPipeline takes the defaults of a kpt 1 package from its apply-setters.
func (s *scope) readPipeline() {
	for _, function := range node.Items(node.Get(s.kptfile.Root, "pipeline", "mutators")) {
		if !isApplySetters(function) {
			continue
		}
		values := node.Get(function, "configMap")
		for _, d := range s.documents {
			if file := node.Text(function, "configPath"); file != "" && d.File == path.Join(path.Dir(s.kptfile.File), file) {
				values = node.Get(d.Root, "data")
			}
		}
		s.pipelineValues = append(s.pipelineValues, values)
		for key, value := range node.Fields(values) {
			s.setters[key.Value] = &setter{Variable: Variable{Name: key.Value, Value: node.Text(value)}}
		}
	}
}

// conformToDefinition makes a variable a list or a single value, as its definition asks, and checks it against enumValues.
func (s *scope) conformToDefinition(st *setter, wantsList bool) {
	at := s.inKptfile(st.definition)
	if wantsList && !st.IsList {
		st.Value, st.List = "", []string{st.Value}
	} else if !wantsList && st.IsList {
		st.Value, st.List = s.singleValue(st, at), nil
	}
	st.IsList = wantsList
	var choices []string
	for key := range node.Fields(node.Get(st.fields(), "enumValues")) {
		choices = append(choices, key.Value)
	}
	if len(choices) > 0 && !st.IsList && !slices.Contains(choices, st.Value) {
		s.fail(at, "the variable %s cannot be %q; %s", st.Name, st.Value, names.Suggest(st.Value, choices))
	}
}

// singleValue returns a setter's value where a list is not allowed.
func (s *scope) singleValue(st *setter, at position) string {
	switch {
	case !st.IsList:
		return st.text()
	case len(st.List) == 0:
		s.fail(at, "the variable %s is an empty list, and this takes one value; give it a value", st.Name)
		return ""
	case len(st.List) > 1:
		s.warn(at, "the variable %s is a list, and this takes only its first entry; give it a value in place of listValues", st.Name)
	}
	return st.List[0]
}

// storeValues checks the variables that were used, and writes them where the package
// keeps its values, so that a later run of kpt does not undo them.
func (s *scope) storeValues() {
	for _, name := range slices.Sorted(maps.Keys(s.variables)) {
		st := s.setters[name]
		for _, values := range s.pipelineValues {
			if value := node.Get(values, name); value != nil {
				setString(value, st.configText())
			}
		}
		if st.definition == nil {
			continue
		}
		if s.used[name] {
			s.checkSchema(st)
		}
		fields := st.fields()
		if st.IsList {
			node.Delete(fields, "value")
			node.Set(fields, quotedList(st.List), "listValues")
		} else {
			if node.Get(fields, "value") == nil {
				node.Set(fields, node.String(""), "value")
			}
			setString(node.Get(fields, "value"), st.Value)
		}
		if st.SetBy != "" {
			node.Set(fields, node.String(st.SetBy), "setBy")
		}
		node.Set(fields, &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagBool, Value: "true"}, "isSet")
	}
}

// configText spells a value for apply-setters, which takes a list as YAML text.
func (st *setter) configText() string {
	if !st.IsList {
		return st.Value
	}
	text, _ := node.Encode(quotedList(st.List)) // a list of strings always prints
	return string(text)
}

func quotedList(values []string) *yaml.Node {
	list := node.Seq()
	for _, value := range values {
		list.Content = append(list.Content, quoted(value))
	}
	return list
}

func quoted(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: value, Style: yaml.DoubleQuotedStyle}
}

func itemTexts(list *yaml.Node) []string {
	values := []string{}
	for _, item := range node.Items(list) {
		values = append(values, node.Text(item))
	}
	return values
}
