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

// object is one that may ask for hashes, be hashed, or both.
type object struct {
	*krm.Object
	id         kube.ID
	unreadable error // matters only if it asks or is hashed
	answered   bool
	hash       string
}

// address is how a request finds an object: the API group does not count.
type address struct {
	kube.Reference
	namespace string
}

// scope holds the objects that can name each other.
type scope struct {
	findings   *api.Findings
	name       string
	placed     bool // it is part of a delivery config's output
	unfinished bool // overlay has yet to run
	incomplete bool // an earlier error may be why a target is missing

	objects []*object
	named   map[address][]*object
	makers  map[address][]*object // of Secrets that only exist in the cluster
	chain   []*object             // being answered; each waits for the next one's hash
}

func newScope(findings *api.Findings, name string) *scope {
	return &scope{findings: findings, name: name, named: map[address][]*object{}, makers: map[address][]*object{}}
}

func (s *scope) add(o *object) {
	o.id = kube.Identify(o.Node)
	s.objects = append(s.objects, o)
	if o.Withheld == krm.Retired {
		return // it is gone for good, so naming it is a mistake
	}
	own := address{kube.Reference{Kind: o.id.Kind, Name: o.id.Name}, o.id.Namespace}
	s.named[own] = append(s.named[own], o)
	if secret, ok := kube.MadeSecret(o.Node); ok {
		made := address{secret, o.id.Namespace}
		s.makers[made] = append(s.makers[made], o)
	}
}

// answerAll returns the objects that asked for hashes and may be changed.
func (s *scope) answerAll() []*object {
	var asking []*object
	for _, o := range s.objects {
		switch {
		case !kube.AsksForHash(o.Node):
		case !o.Verbatim:
			s.answer(o)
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

// answer writes o's hashes, once. A withheld Job gets them too, since its name
// depends on them and must be the one that it has when it is due.
func (s *scope) answer(o *object) {
	if o.answered {
		return
	}
	o.answered = true
	if o.unreadable != nil {
		s.errorf(o, o.Origin, "%v", o.unreadable)
	}
	if o.Verbatim || o.unreadable != nil {
		return
	}
	s.chain = append(s.chain, o)
	parts := kube.Parts(o.Node)
	for _, r := range s.requests(o, parts) {
		if hash := s.lookUp(o, r); hash != "" {
			setHash(r.part, r.target, hash)
		}
	}
	if s.placed {
		for _, part := range parts {
			rewriteKeys(part)
		}
	}
	s.chain = s.chain[:len(s.chain)-1]
}

// lookUp returns the hash that a request of o asks for, or "" if there is none.
func (s *scope) lookUp(o *object, r request) string {
	wanted := address{r.target, o.id.Namespace}
	named, makers := s.named[wanted], s.makers[wanted]
	if r.auto {
		named = slices.DeleteFunc(slices.Clone(named), func(target *object) bool { return target.id.Group != "" })
	} else if len(named)+len(makers) == 0 {
		if !s.incomplete {
			s.errorf(o, r.origin, wrongNumber+"%s", 0, s.explainMissing(wanted))
		}
		return ""
	}
	hashes := s.hashes(o, r, named)
	if s.placed {
		hashes = slices.Compact(hashes) // the output takes copies that agree as one object
	}
	if len(hashes) > 1 {
		s.errorf(o, r.origin, wrongNumber+"%s", len(hashes), s.explainSeveral(wanted, named))
		return ""
	}
	return combine(slices.Compact(append(hashes, s.hashes(o, r, makers)...)))
}

// wrongNumber has the words of kpt.seek.com's own function, which scripts look for.
const wrongNumber = "wrong number of matches for hash selector. Expected 1, got %d: "

// hashes returns the sorted hashes of the targets that are written. A target's
// own requests are answered first, so that a change travels along a chain.
func (s *scope) hashes(o *object, r request, targets []*object) []string {
	var hashes []string
	for _, target := range targets {
		if target.Withheld != "" {
			continue
		}
		if start := slices.Index(s.chain, target); start >= 0 {
			var cycle []string
			for _, link := range s.chain[start:] {
				cycle = append(cycle, link.id.String())
			}
			s.errorf(o, r.origin, "the hashes form a cycle, %s -> %s, and would never settle; remove one of these dependencies", strings.Join(cycle, " -> "), target.id)
			continue
		}
		if target.hash == "" {
			s.answer(target)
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
	var places []string
	for _, o := range matches {
		if place := o.Origin.Position(); place != "" && o.Withheld == "" {
			places = append(places, place)
		}
	}
	text := fmt.Sprintf("%s has %s more than once %s", s.name, wanted.Reference, inNamespace(wanted.namespace))
	if len(places) > 0 {
		text += " (" + strings.Join(places, ", ") + ")"
	}
	if s.placed {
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
