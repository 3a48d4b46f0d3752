package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/report"
	"github.com/keelson-fn/keelson/pkg/internal/source"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// console holds the global flags and the streams: data goes to stdout, messages to stderr.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	allowExec      bool
}

// sayf prints one line of a message.
func (c *console) sayf(format string, args ...any) {
	fmt.Fprintln(c.stderr, escape.OneLine(fmt.Sprintf(format, args...)))
}

// report prints findings, and ends the command if one is an error.
func (c *console) report(w *source.Workspace, findings api.Findings) error {
	out := bufio.NewWriter(c.stderr)
	for _, f := range report.Sorted(findings) {
		if f.Origin.File != "" {
			f.Origin.File = w.Display(f.Origin.File)
		}
		fmt.Fprintln(out, report.Line(f))
	}
	_ = out.Flush() // there is nowhere to report a failure
	if findings.Has(api.Error) {
		return exit.ErrReported
	}
	return nil
}

// withProgress counts the units that a function has finished, on a terminal and
// once it takes a while. Call stop before printing anything else.
func (c *console) withProgress(f krm.Func, verb string, total int) (counted krm.Func, stop func()) {
	if file, ok := c.stderr.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return f, func() {}
	}
	finished, stopped := make(chan struct{}, total), make(chan struct{})
	var painter sync.WaitGroup
	painter.Go(func() {
		ticker := time.NewTicker(300 * time.Millisecond)
		defer ticker.Stop()
		for start := time.Now(); ; {
			select {
			case <-ticker.C:
				fmt.Fprintf(c.stderr, "\r\x1b[K%s: %d of %s, %.0fs", verb, len(finished), count(total, "config"), time.Since(start).Seconds())
			case <-stopped:
				fmt.Fprint(c.stderr, "\r\x1b[K")
				return
			}
		}
	})
	counted = func(ctx context.Context, u *krm.Unit) error {
		defer func() { finished <- struct{}{} }()
		return f(ctx, u)
	}
	return counted, func() {
		close(stopped)
		painter.Wait()
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
