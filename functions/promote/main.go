// Command promote is the KRM function that decides which version each environment runs.
package main

import (
	"time"

	"github.com/keelson-fn/keelson/pkg/fn/promote"
	"github.com/keelson-fn/keelson/pkg/krm/host"
)

func main() { host.Main(host.Function{Run: promote.New(time.Now())}) }
