// Command resolve is the KRM function that looks up each artifact's best version and adds it to the lock.
package main

import (
	"github.com/keelson-fn/keelson/pkg/fn/resolve"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

func main() { host.Main(host.Function{Run: resolve.New()}) }
