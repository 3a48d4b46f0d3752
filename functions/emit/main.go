// Command emit is the KRM function that lays out the output and adds its Flux Kustomizations.
package main

import (
	"github.com/keelson-fn/keelson/pkg/fn/emit"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

func main() { host.Main(host.Function{Run: emit.Run, Emits: true}) }
