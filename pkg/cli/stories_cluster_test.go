package cli_test

import (
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/keelson-fn/keelson/internal/testbed/clusters"
)

// startClusters sets $KUBECONFIG in every story, so that a command without --kubeconfig cannot reach a real cluster.
func (w *world) startClusters(env *testscript.Env) (err error) {
	if w.clusters, err = clusters.Start(filepath.Join(env.Getenv("TMPDIR"), "kubeconfig")); err != nil {
		return err
	}
	env.Defer(w.clusters.Close)
	env.Setenv("KUBECONFIG", w.clusters.Kubeconfig)
	return nil
}

func cluster(ts *testscript.TestScript, negated bool, args []string) {
	const usage = "usage: cluster ACCOUNT apply DIR | jobs complete | jobs fail | down | up"
	if negated || len(args) < 2 {
		ts.Fatalf(usage)
	}
	clusters := worldOf(ts).clusters
	account, verb, rest := args[0], args[1], args[2:]
	switch {
	case verb == "apply" && len(rest) == 1:
		ts.Check(clusters.Apply(account, ts.MkAbs(rest[0])))
	case verb == "jobs" && len(rest) == 1 && rest[0] == "complete":
		ts.Check(clusters.CompleteJobs(account))
	case verb == "jobs" && len(rest) == 1 && rest[0] == "fail":
		ts.Check(clusters.FailJobs(account))
	case (verb == "down" || verb == "up") && len(rest) == 0:
		ts.Check(clusters.SetDown(account, verb == "down"))
	default:
		ts.Fatalf(usage)
	}
}
