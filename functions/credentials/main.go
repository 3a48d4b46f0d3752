// Command credentials is the KRM function that turns credentials into sealed Secrets or ExternalSecrets.
package main

import (
	"github.com/keelson-fn/keelson/pkg/fn/credentials"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

func main() { host.Main(host.Function{Run: credentials.Run}) }
