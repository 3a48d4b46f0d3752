// Command expand is the KRM function that turns a config and its lock into objects with pinned images.
package main

import (
	"github.com/keelson-fn/keelson/pkg/fn/expand"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

func main() { host.Main(host.Function{Run: expand.Run}) }
