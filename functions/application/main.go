// Command application is the KRM function that turns applications into a Deployment and what goes with it.
package main

import (
	"github.com/keelson-fn/keelson/pkg/fn/application"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

func main() { host.Main(host.Function{Run: application.Run, Standalone: []string{"application"}}) }
