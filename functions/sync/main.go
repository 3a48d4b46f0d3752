// Command sync is the KRM function that replaces each ClusterPackages by the objects of its packages.
package main

import (
	"github.com/keelson-fn/keelson/pkg/fn/sync"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

func main() {
	run, options := sync.New(".")
	host.Main(host.Function{Alone: run, Options: options})
}
