//go:build !unix

package kptfile

import "os/exec"

// stopWithChildren does nothing where there are no process groups. The program itself is still killed.
func stopWithChildren(*exec.Cmd) {}
