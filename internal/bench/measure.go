package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// cost is the time and memory that a process took, or several processes in a row.
type cost struct {
	wall, processor time.Duration
	peakBytes       int64
}

func (c cost) String() string {
	if c.wall < time.Second/10 {
		return fmt.Sprintf("%.1f ms", c.wall.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s (CPU %.2f s)", c.wall.Seconds(), c.processor.Seconds())
}

// ratioTo returns how many times as long as other c took.
func (c cost) ratioTo(other cost) float64 { return float64(c.wall) / float64(other.wall) }

func byWallTime(a, b cost) int { return cmp.Compare(a.wall, b.wall) }

// command is a program whose input and output are files, so that no reader competes with it for a core.
type command struct {
	args []string
	// stdin and stdout are files, and stdin may be "". home is the folder for $HOME.
	stdin, stdout, home string
}

func (c command) run() (cost, error) {
	cmd := exec.Command(c.args[0], c.args[1:]...)
	// The program gets none of the user's settings, credentials or proxies.
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.home, "GIT_CONFIG_NOSYSTEM=1"}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		cmd.Env = append(cmd.Env, role+"_NAME=Keelson bench", role+"_EMAIL=bench@keelson.test")
	}
	stdout, err := os.Create(c.stdout)
	if err != nil {
		return cost{}, err
	}
	defer func() { _ = stdout.Close() }()
	var stderr strings.Builder
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	if c.stdin != "" {
		stdin, err := os.Open(c.stdin)
		if err != nil {
			return cost{}, err
		}
		defer func() { _ = stdin.Close() }()
		cmd.Stdin = stdin
	}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", strings.Join(c.args, " "), err, stderr.String()[max(0, stderr.Len()-2000):])
	}
	state := cmd.ProcessState
	return cost{time.Since(start), state.UserTime() + state.SystemTime(), peakBytes(state)}, nil
}

// runInOrder runs the commands one after another, and returns their total cost.
func runInOrder(commands ...command) (total cost, err error) {
	for _, c := range commands {
		one, err := c.run()
		if err != nil {
			return total, err
		}
		total = cost{total.wall + one.wall, total.processor + one.processor, max(total.peakBytes, one.peakBytes)}
	}
	return total, nil
}

// race runs the rivals alternately, so that other load on the machine slows them alike.
// It returns the median run of each, with the peak memory of all its runs.
func race(runs int, rivals ...func() (cost, error)) ([]cost, error) {
	samples := make([][]cost, len(rivals))
	for range runs {
		for i, rival := range rivals {
			c, err := rival()
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], c)
		}
	}
	medians := make([]cost, len(rivals))
	for i, costs := range samples {
		slices.SortFunc(costs, byWallTime)
		medians[i] = costs[len(costs)/2]
		for _, c := range costs {
			medians[i].peakBytes = max(medians[i].peakBytes, c.peakBytes)
		}
	}
	return medians, nil
}

// snapshot records every file and folder under a folder, by path.
type snapshot map[string]fs.FileInfo

func takeSnapshot(dir string) (snapshot, error) {
	s := snapshot{}
	return s, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			s[path], err = entry.Info()
		}
		return err
	})
}

// touched counts what was written, replaced, added or removed in dir since the snapshot.
func (s snapshot) touched(dir string) (int, error) {
	now, err := takeSnapshot(dir)
	count := 0
	for path, old := range s {
		if info := now[path]; info == nil || !os.SameFile(old, info) || !old.ModTime().Equal(info.ModTime()) {
			count++
		}
		delete(now, path)
	}
	return count + len(now), err
}
