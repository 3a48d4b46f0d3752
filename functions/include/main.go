// Command include is the KRM function that takes a folder of manifests into an environment.
package main

import (
	"github.com/keelson-fn/keelson/pkg/fn/include"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

func main() { host.Main(host.Function{Run: include.Run}) }
