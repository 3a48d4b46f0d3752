// Command bench times keelson beside Helm, kustomize and git, and prints a Markdown table.
// docs/performance.md describes the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
)

// row is a line of the table.
type row struct {
	work, measured, ratio, target string
	holds                         bool
}

type benchmark struct {
	name string
	// peers are the programs that keelson is compared with, which must be on PATH.
	peers []string
	run   func(*lab) ([]row, error)
}

var benchmarks = []benchmark{
	{"helm", []string{"helm"}, againstHelm},
	{"kustomize", []string{"kustomize"}, againstKustomize},
	{"unchanged", nil, unchangedOutput},
	{"scale", nil, tenfoldFleet},
	{"one", []string{"kustomize"}, oneApp},
	{"requests", nil, updateWithoutNews},
	{"latency", nil, updateSlowRegistry},
	{"publish", []string{"git"}, publishOneApp},
}

func main() {
	var names []string
	for _, b := range benchmarks {
		names = append(names, b.name)
	}
	rows := flag.String("rows", strings.Join(names, ","), "the rows to measure, separated by commas")
	runs := flag.Int("runs", 5, "how often to run each command")
	keep := flag.String("keep", "", "work in the new folder `DIR`, and keep its fleets, programs and outputs")
	flag.Parse()
	var chosen []benchmark
	for name := range strings.SplitSeq(*rows, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			fail(fmt.Errorf("there is no row %q; choose among %s", name, strings.Join(names, ", ")))
		}
		chosen = append(chosen, benchmarks[i])
	}
	if *runs < 1 || flag.NArg() > 0 {
		fail(errors.New("give only flags, and -runs of at least 1"))
	}
	if err := report(chosen, *runs, *keep); err != nil {
		fail(err)
	}
}

func fail(err error) {
	fmt.Fprintln(os.Stderr, "bench:", err)
	os.Exit(1)
}

// report runs the benchmarks and prints the table. It fails for a wrong result, but
// not for a missed target, which depends on the machine.
func report(chosen []benchmark, runs int, keep string) error {
	setting, err := describeSetting(chosen, runs)
	if err != nil {
		return err
	}
	dir := keep
	if keep == "" {
		dir, err = os.MkdirTemp("", "keelson-bench-")
		defer func() { _ = os.RemoveAll(dir) }()
	} else {
		err = os.Mkdir(keep, 0o755)
	}
	if err != nil {
		return err
	}
	l, err := newLab(dir, runs)
	if err != nil {
		return err
	}
	defer l.registry.Close()
	fmt.Printf("%s\n\n| Work | Measured | Ratio | Target | Holds |\n|---|---|---|---|---|\n", setting)
	for _, b := range chosen {
		rows, err := b.run(l)
		if err != nil {
			return fmt.Errorf("%s: %w", b.name, err)
		}
		for _, r := range rows {
			holds := "**no**"
			if r.holds {
				holds = "yes"
			}
			fmt.Printf("| %s | %s | %s | %s | %s |\n", r.work, r.measured, r.ratio, r.target, holds)
		}
	}
	return nil
}
