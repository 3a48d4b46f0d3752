// Command validate is the KRM function that finds, offline, what a cluster would refuse.
package main

import (
	"github.com/keelson-fn/keelson/pkg/fn/validate"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

func main() { host.Main(host.Function{Run: validate.Run, Alone: validate.Run, Checks: true}) }
