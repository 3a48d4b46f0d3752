package status

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

// Constraint is a rule of an environment, whether or not it holds a version now.
type Constraint struct {
	Type        string `json:"type"`
	Description string `json:"description"`
}

func constraints(e *api.Environment) (dependsOn []string, all []Constraint) {
	for _, k := range e.Constraints {
		if k.Type == api.DependsOn && !slices.Contains(dependsOn, k.Environment) {
			dependsOn = append(dependsOn, k.Environment)
		}
		all = append(all, Constraint{k.Type, describe(k)})
	}
	return dependsOn, all
}

func describe(k *api.Constraint) string {
	switch k.Type {
	case api.DependsOn:
		return "must be healthy in " + k.Environment + unlessZero(" for ", k.Soak)
	case api.ManualJudgement:
		return "must be approved" + unlessZero(" within ", k.Timeout)
	case api.AllowedTimes:
		return describeTimes(k)
	case api.Freeze:
		text := "frozen"
		if !k.From.IsZero() {
			text += " from " + k.From.UTC().Format(time.RFC3339)
		}
		if !k.Until.IsZero() {
			text += " until " + k.Until.UTC().Format(time.RFC3339)
		}
		return text + promotion.Signature(&api.Decision{Reason: k.Reason})
	case api.MinAge:
		return "must be at least " + k.Duration.String() + " old"
	case api.Signed:
		return strings.TrimSpace(fmt.Sprintf("%s signed by the key %.19s", strings.Join(k.Artifacts, " and "), k.Fingerprint))
	case api.MinStay:
		return "a healthy version stays for " + k.Duration.String()
	}
	return k.Type
}

func unlessZero(prefix string, d api.Duration) string {
	if d == 0 {
		return ""
	}
	return prefix + d.String()
}

func describeTimes(k *api.Constraint) string {
	if len(k.Windows) == 0 {
		return "at no time"
	}
	var windows []string
	for _, w := range k.Windows {
		text := "any day"
		if w.Days != nil {
			text = *w.Days
		}
		if w.Hours != nil {
			text += ", hours " + *w.Hours
		}
		windows = append(windows, text)
	}
	text := "only on " + strings.Join(windows, " or ") + " (" + k.TZ + ")"
	if k.MaxDeploysPerWindow != nil {
		text += fmt.Sprintf(", at most %d per window", *k.MaxDeploysPerWindow)
	}
	return text
}
