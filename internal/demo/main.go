// Command demo plays Keelson's loop on a registry in this process and on git
// repositories in a temporary folder. It needs only git.
package main

import (
	"errors"
	"fmt"
	"os"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	dir, err := os.MkdirTemp("", "keelson-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := isolate(dir); err != nil {
		return err
	}
	s, err := newSession(dir, os.Stdout)
	if err != nil {
		return err
	}
	defer s.registry.Close()
	play(s)
	return s.err
}

// isolate keeps the user's credentials, proxies and git settings out of the process.
func isolate(dir string) error {
	path := os.Getenv("PATH")
	os.Clearenv()
	return errors.Join(
		os.Setenv("PATH", path), os.Setenv("HOME", dir), os.Setenv("TMPDIR", dir),
		os.Setenv("GIT_CONFIG_NOSYSTEM", "1"), os.Setenv("GIT_AUTHOR_NAME", "demo"))
}

func play(s *session) {
	s.explain("The shop goes from dev to staging to prod. Prod needs an approval.",
		"There is no cluster here, so `record` gives the verdicts that `observe` would read from Flux.")
	s.push("1.0.0")
	s.reconcile()

	s.explain("Each healthy environment lets the version into the next.")
	s.keelson("record", "--env", "dev", "--version", "1.0.0", "--result", "healthy")
	s.keelson("record", "--env", "staging", "--version", "1.0.0", "--result", "healthy")
	s.keelson("status")

	s.explain("Someone approves it.")
	s.keelson("approve", "--env", "prod", "--version", "1.0.0", "--reason", "launch")
	s.keelson("record", "--env", "prod", "--version", "1.0.0", "--result", "healthy")

	s.explain("With nothing new, a cycle makes no commit.")
	s.reconcile()

	s.explain("A bad release gets through dev.")
	s.push("1.1.0")
	s.reconcile()
	s.keelson("record", "--env", "dev", "--version", "1.1.0", "--result", "healthy")

	s.explain("It fails its smoke test in staging, which rolls back. Prod never gets it.")
	s.keelson("record", "--env", "staging", "--version", "1.1.0", "--result", "failed", "--reason", "checkout returns 500")
	s.keelson("record", "--env", "staging", "--version", "1.0.0", "--result", "healthy")
	s.reconcile()
	s.keelson("status")

	s.explain("This is what Flux would apply.")
	s.showImages()
}
