//go:build !linux

package kptfile

import "os/exec"

// prepareToKill returns what kills a command. Only on Linux does that reach what a script has started.
func prepareToKill(cmd *exec.Cmd) (kill func() error) {
	return func() error { return cmd.Process.Kill() }
}
