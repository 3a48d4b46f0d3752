package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/base/escape"
	"github.com/keelson-fn/keelson/pkg/internal/base/exit"
	"github.com/keelson-fn/keelson/pkg/internal/model/finding"
	"github.com/keelson-fn/keelson/pkg/internal/source"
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

// report prints a workspace's findings, and returns the error with which the command
// should end: err if that is not nil, and else exit.ErrReported if a finding is an error.
func (c *console) report(w *source.Workspace, findings api.Findings, err error) error {
	out := bufio.NewWriter(c.stderr)
	for _, f := range finding.Sorted(findings) {
		if f.Origin.File != "" {
			f.Origin.File = w.Display(f.Origin.File)
		}
		fmt.Fprintln(out, finding.Line(f))
	}
	_ = out.Flush() // there is nowhere to report a failure
	if err == nil && findings.Has(api.Error) {
		return exit.ErrReported
	}
	return err
}

// showProgress is an app.Progress. It counts the resolved configs, but only on a terminal and once that takes a while.
func (c *console) showProgress(configs int) (afterEach, atEnd func()) {
	if file, ok := c.stderr.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return func() {}, func() {}
	}
	var finished atomic.Int64
	var painter sync.WaitGroup
	stopped := make(chan struct{})
	painter.Go(func() {
		ticker := time.NewTicker(300 * time.Millisecond)
		defer ticker.Stop()
		for start := time.Now(); ; {
			select {
			case <-ticker.C:
				fmt.Fprintf(c.stderr, "\r\x1b[Kresolving: %d of %s, %.0fs", finished.Load(), count(configs, "config"), time.Since(start).Seconds())
			case <-stopped:
				fmt.Fprint(c.stderr, "\r\x1b[K")
				return
			}
		}
	})
	return func() { finished.Add(1) }, func() {
		close(stopped)
		painter.Wait()
	}
}

// checkedWriter remembers the first write that has failed.
type checkedWriter struct {
	io.Writer
	err error
}

func (w *checkedWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	w.err = cmp.Or(w.err, err)
	return n, err
}

// count words a number of things, as "1 file" or "3 files".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
