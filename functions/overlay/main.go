// Command overlay is the KRM function that applies an environment's namespace, labels, patches and mirror.
package main

import (
	"github.com/keelson-fn/keelson/pkg/fn/overlay"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

func main() { host.Main(host.Function{Run: overlay.Run}) }
