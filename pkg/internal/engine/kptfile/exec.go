package kptfile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
)

// runProgram runs someone else's function in a folder. kyaml's runner would do, but it cannot be stopped.
func runProgram(ctx context.Context, command []string, folder string, stdin io.Reader, stdout io.Writer) error {
	var printed bytes.Buffer
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = folder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &printed, os.Stderr
	kill := prepareToKill(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		_, errWrite := printed.WriteTo(stdout)
		return cmp.Or(err, errWrite)
	case <-ctx.Done():
		// It is not waited for, since a process that it has started may keep its output open.
		return errors.Join(ctx.Err(), kill())
	}
}
