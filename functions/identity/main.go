// Command identity is the KRM function that turns identity resources into Dex.
package main

import (
	"github.com/keelson-fn/keelson/pkg/fn/identity"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

func main() { host.Main(host.Function{Run: identity.Run, Standalone: []string{"identity"}}) }
