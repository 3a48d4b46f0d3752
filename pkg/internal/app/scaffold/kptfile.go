package scaffold

import (
	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/node"
)

// NewKptfile returns a Kptfile that renders the package with the keelson command.
func NewKptfile(name string) ([]byte, error) {
	return node.Encode(node.Map(
		"apiVersion", "kpt.dev/v1",
		"kind", "Kptfile",
		"metadata", node.Map("name", name, "annotations", node.Map(api.AnnotationLocalConfig, "true")),
		"pipeline", node.Map("mutators", node.Seq(node.Map("exec", "keelson fn render")))))
}
