package kptfile

import (
	"os"
	"os/exec"
	"syscall"
)

// prepareToKill returns what kills a command, with all that a script has started.
// On a terminal the command stays in Keelson's process group: Ctrl-C reaches all of
// that, and a group of its own would keep the command from asking for a password.
func prepareToKill(cmd *exec.Cmd) (kill func() error) {
	if terminal, err := os.Open("/dev/tty"); err == nil {
		_ = terminal.Close() // nothing was written
		return func() error { return cmd.Process.Kill() }
	}
	// A signal to Keelson's group no longer reaches the command, so the kernel kills it if Keelson dies.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	return func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
