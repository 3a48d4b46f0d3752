// Command render is the KRM function that runs the whole chain of rendering functions in one step.
package main

import (
	"github.com/keelson-fn/keelson/pkg/krm/host"
	"github.com/keelson-fn/keelson/pkg/render"
)

func main() { host.Main(host.Function{Run: render.Run, Emits: true, Standalone: render.Standalone()}) }
