//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakBytes returns a process's peak resident memory. On Linux a child's peak starts
// at its parent's, so the benchmark program itself must stay small.
func peakBytes(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10 // Other systems count in KiB.
}
