package artifact

import (
	"context"
	"fmt"

	"github.com/keelson-fn/keelson/pkg/api"
)

// unknown is the type of an artifact that parsing has refused. A config with errors
// is still rendered, so that one run reports all of its faults.
type unknown struct{}

func (unknown) Find(_ context.Context, _ Remotes, q Query) (Answer, error) {
	return Answer{}, &NoVersionError{fmt.Sprintf("this keelson cannot look up an artifact of the type %q", q.Artifact.Type)}
}

func (unknown) Fits(*api.Release) bool { return false }

func (unknown) TemplateFields(*api.Artifact, *api.Release, api.Mirror) map[string]any { return nil }
