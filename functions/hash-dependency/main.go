// Command hash-dependency is the KRM function that annotates objects with the hashes of their dependencies.
package main

import (
	"github.com/keelson-fn/keelson/pkg/fn/hashdependency"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

func main() {
	host.Main(host.Function{Run: hashdependency.Run, Alone: hashdependency.Run, Options: []string{"logLevel"}})
}
