//go:build linux

package cli_test

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestASignalStopsAnExecStep(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	// The script's child holds a pipe open, so the end of that pipe shows that the child is gone too.
	pipe := filepath.Join(dir, "running")
	err := errors.Join(
		syscall.Mkfifo(pipe, 0o600),
		os.WriteFile(filepath.Join(dir, "slow.sh"), []byte("#!/bin/sh\nsleep 120 >running\ncat\n"), 0o700),
		os.WriteFile(filepath.Join(dir, "delivery.yaml"), []byte("{application: shop, environments: [{name: dev, locations: {account: dev}}]}\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "Kptfile"), []byte(
			"{apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: shop}, pipeline: {mutators: [exec: ./slow.sh, exec: keelson fn render]}}\n"), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "keelson", "render", dir, "--allow-exec", "--out", filepath.Join(dir, "out"))
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // as in CI, it has no terminal
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	childGone := make(chan error, 1)
	go func() {
		running, err := os.Open(pipe) // this waits for the script's child
		if err == nil {
			err = cmd.Process.Signal(os.Interrupt)
			_, errRead := io.ReadAll(running)
			err = errors.Join(err, errRead, running.Close())
		}
		childGone <- err
	}()

	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(stderr.String(), "stopped while ./slow.sh ran") {
		t.Fatalf("it ended with %v, and said: %s", err, &stderr)
	}
	select {
	case err := <-childGone:
		if err != nil {
			t.Error(err)
		}
	case <-ctx.Done():
		t.Error("the script's child is still running")
	}
	if _, err := os.Stat(filepath.Join(dir, "out")); err == nil {
		t.Error("it has written the output")
	}
}
