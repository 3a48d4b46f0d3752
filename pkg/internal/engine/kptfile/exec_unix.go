//go:build unix

package kptfile

import (
	"os"
	"os/exec"
	"syscall"
)

// stopWithChildren makes the end of the command's context kill all that a script has started.
// On a terminal it does nothing: Ctrl-C reaches them all there, and a process group of
// its own would keep the program from asking for a password.
func stopWithChildren(cmd *exec.Cmd) {
	if terminal, err := os.Open("/dev/tty"); err == nil {
		_ = terminal.Close() // nothing was written
		return
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
