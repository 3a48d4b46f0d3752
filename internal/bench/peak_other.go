//go:build !unix

package main

import "os"

// peakBytes returns 0, since this system does not report peak memory.
func peakBytes(*os.ProcessState) int64 { return 0 }
