// Command verify is the KRM function that turns an environment's checks into Jobs.
package main

import (
	"github.com/keelson-fn/keelson/pkg/fn/verify"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

func main() { host.Main(host.Function{Run: verify.Run}) }
