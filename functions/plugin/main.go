// Command plugin is the KRM function that turns plugins into manifests, Helm releases and machine files.
package main

import (
	"github.com/keelson-fn/keelson/pkg/fn/plugin"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

func main() { host.Main(host.Function{Run: plugin.Run}) }
