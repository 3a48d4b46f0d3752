package hashdependency

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/kube"
	"github.com/keelson-fn/keelson/pkg/internal/base/names"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// object is a Kubernetes object that may ask for hashes, be hashed, or both.
type object struct {
	*krm.Object
	id        kube.ID
	expandErr error  // from expanding aliases; reported only if the object asks for hashes or is hashed
	visited   bool   // writeHashes has started on the object
	hash      string // the object's own digest, once another object has needed it
}

// address is what a dependency finds its target by. The API group does not count.
type address struct {
	kube.Reference
	namespace string
}

// scope holds the objects that can name each other.
type scope struct {
	findings      *api.Findings
	name          string
	inConfig      bool // the objects belong to a config, and are not standalone
	awaitsOverlay bool // overlay has yet to run
	hadErrors     bool // an earlier error may be why a target is missing

	objects         []*object
	named           map[address][]*object
	secretProducers map[address][]*object // the SealedSecrets and ExternalSecrets, by the Secret that they produce
	inProgress      []*object             // the stack of writeHashes: each object waits for the next one's hash
}

func newScope(findings *api.Findings, name string) *scope {
	return &scope{findings: findings, name: name, named: map[address][]*object{}, secretProducers: map[address][]*object{}}
}

func (s *scope) add(o *object) {
	o.id = kube.Identify(o.Node)
	s.objects = append(s.objects, o)
	if o.Withheld == krm.Retired {
		return // a retired object is gone for good, so depending on it is a mistake
	}
	ownAddress := address{kube.Reference{Kind: o.id.Kind, Name: o.id.Name}, o.id.Namespace}
	s.named[ownAddress] = append(s.named[ownAddress], o)
	if secret, ok := kube.ProducedSecret(o.Node); ok {
		secretAddress := address{secret, o.id.Namespace}
		s.secretProducers[secretAddress] = append(s.secretProducers[secretAddress], o)
	}
}

// writeAllHashes writes the hashes into every object that asks for some and may be
// changed. It returns those objects.
func (s *scope) writeAllHashes() []*object {
	var asking []*object
	for _, o := range s.objects {
		switch {
		case !kube.AsksForHash(o.Node):
		case !o.Verbatim:
			s.writeHashes(o)
			asking = append(asking, o)
		case o.Withheld == "":
			s.findings.Warnf(o.Origin, "%s gets no hash, as an object that is encrypted with sops is never changed; move the annotation to the workload", o.id)
		}
	}
	return asking
}

// errorf reports a fault of o, unless o is left out of the output anyway.
func (s *scope) errorf(o *object, at api.Origin, format string, args ...any) {
	if o.Withheld == "" {
		s.findings.Errorf(at, "%s: %s", o.id, fmt.Sprintf(format, args...))
	}
}

// writeHashes writes the hashes that o asks for, once. A withheld Job gets them too:
// they go into its name, which must be the same as when the Job is due.
func (s *scope) writeHashes(o *object) {
	if o.visited {
		return
	}
	o.visited = true
	if o.expandErr != nil {
		s.errorf(o, o.Origin, "%v", o.expandErr)
	}
	if o.Verbatim || o.expandErr != nil {
		return
	}
	s.inProgress = append(s.inProgress, o)
	parts := kube.Parts(o.Node)
	for _, dep := range s.dependencies(o, parts) {
		if hash := s.lookUp(o, dep); hash != "" {
			setHash(dep.part, dep.target, hash)
		}
	}
	if s.inConfig {
		for _, part := range parts {
			rewriteKeys(part)
		}
	}
	s.inProgress = s.inProgress[:len(s.inProgress)-1]
}

// lookUp returns the hash for a dependency of o, or "" if there is none.
func (s *scope) lookUp(o *object, dep dependency) string {
	wanted := address{dep.target, o.id.Namespace}
	named, secretProducers := s.named[wanted], s.secretProducers[wanted]
	if dep.auto {
		named = slices.DeleteFunc(slices.Clone(named), func(target *object) bool { return target.id.Group != "" })
	} else if len(named)+len(secretProducers) == 0 {
		if !s.hadErrors {
			s.errorf(o, dep.origin, wrongNumber+"%s", 0, s.explainMissing(wanted))
		}
		return ""
	}
	hashes := s.hashes(o, dep, named)
	if s.inConfig {
		hashes = slices.Compact(hashes) // identical copies become one object in the output
	}
	if len(hashes) > 1 {
		s.errorf(o, dep.origin, wrongNumber+"%s", len(hashes), s.explainSeveral(wanted, named))
		return ""
	}
	return combine(slices.Compact(append(hashes, s.hashes(o, dep, secretProducers)...)))
}

// wrongNumber starts a message as kpt.seek.com's own function does, because scripts look for these words.
const wrongNumber = "wrong number of matches for hash selector. Expected 1, got %d: "

// hashes returns the sorted hashes of the targets that are not withheld. A target
// gets its own hashes first, so that a change travels along a chain of dependencies.
func (s *scope) hashes(o *object, dep dependency, targets []*object) []string {
	var hashes []string
	for _, target := range targets {
		if target.Withheld != "" {
			continue
		}
		if start := slices.Index(s.inProgress, target); start >= 0 {
			var cycle []string
			for _, link := range s.inProgress[start:] {
				cycle = append(cycle, link.id.String())
			}
			s.errorf(o, dep.origin, "the hashes form a cycle, %s -> %s, and would never settle; remove one of these dependencies", strings.Join(cycle, " -> "), target.id)
			continue
		}
		if target.hash == "" {
			s.writeHashes(target)
			var err error
			if target.hash, err = digest(target.Object); err != nil {
				s.errorf(target, target.Origin, "%v", err)
			}
		}
		hashes = append(hashes, target.hash)
	}
	slices.Sort(hashes)
	return hashes
}

func (s *scope) explainMissing(wanted address) string {
	missing := fmt.Sprintf("%s has no %s %s", s.name, wanted.Reference, inNamespace(wanted.namespace))
	var neighbours []string
	for _, o := range s.objects {
		switch same := o.id.Kind == wanted.Kind && o.id.Name == wanted.Name; {
		case o.Withheld == krm.Retired:
			if same {
				return missing + ", as it is retired; remove the annotation"
			}
		case o.id.Namespace == wanted.namespace:
			neighbours = append(neighbours, o.id.Kind+"/"+o.id.Name)
		case same:
			return fmt.Sprintf("%s, only one %s; give both objects the same namespace", missing, inNamespace(o.id.Namespace))
		}
	}
	if meant := names.Closest(wanted.String(), neighbours); meant != "" {
		return fmt.Sprintf("%s; did you mean %s?", missing, meant)
	}
	return missing + "; add it, or correct or remove the annotation"
}

func (s *scope) explainSeveral(wanted address, matches []*object) string {
	var positions []string
	for _, o := range matches {
		if position := o.Origin.Position(); position != "" && o.Withheld == "" {
			positions = append(positions, position)
		}
	}
	text := fmt.Sprintf("%s has %s more than once %s", s.name, wanted.Reference, inNamespace(wanted.namespace))
	if len(positions) > 0 {
		text += " (" + strings.Join(positions, ", ") + ")"
	}
	if s.inConfig {
		return text + "; rename or remove all but one"
	}
	return text + "; rename or remove all but one, or run the function on each cluster's folder apart"
}

func inNamespace(namespace string) string {
	if namespace == "" {
		return "without a namespace"
	}
	return "in the namespace " + namespace
}
