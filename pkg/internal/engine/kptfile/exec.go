package kptfile

import (
	"context"
	"io"
	"os"
	"os/exec"
	"time"
)

// runProgram runs someone else's function in a folder. kyaml's runner would do, but it cannot be stopped.
func runProgram(ctx context.Context, command []string, folder string, stdin io.Reader, stdout io.Writer) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir = folder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, os.Stderr
	stopWithChildren(cmd)
	// A process that the program has started may outlive it, and keep its output open.
	cmd.WaitDelay = 2 * time.Second
	return cmd.Run()
}
