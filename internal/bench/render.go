package main

import "fmt"

func againstHelm(l *lab) ([]row, error) {
	f, err := l.sharedFleet(1000)
	if err != nil {
		return nil, err
	}
	if err := f.writeChart(); err != nil {
		return nil, err
	}
	r, err := l.renderAgainst(f, l.command("helm", "helm", "template", f.chart()), "`helm template`", 1.5)
	r.work = "`render` of 1,000 apps to stdout"
	return []row{r}, err
}

func againstKustomize(l *lab) ([]row, error) {
	f, err := l.sharedFleet(100)
	if err != nil {
		return nil, err
	}
	if err := f.writeOverlays(); err != nil {
		return nil, err
	}
	r, err := l.renderAgainst(f, l.command("kustomize", "kustomize", "build", f.overlays()), "`kustomize build`", 30)
	r.work = "`render` of 100 apps"
	return []row{r}, err
}

// renderAgainst times a render against a peer, and checks that both make the same workloads.
// The caller fills in the row's work.
func (l *lab) renderAgainst(f fleet, peer command, name string, factor float64) (row, error) {
	render := l.keelson("render", "render", f.configs())
	costs, err := race(l.runs, render.run, peer.run)
	if err != nil {
		return row{}, err
	}
	return asFast("", costs[0], name, costs[1], factor), sameWorkloads(f.apps*objectsPerApp, render.stdout, peer.stdout)
}

// asFast returns a row whose target is to be at least factor times as fast as the peer.
func asFast(work string, ours cost, peer string, theirs cost, factor float64) row {
	ratio := theirs.ratioTo(ours)
	return row{work, fmt.Sprintf("%v; %s %v", ours, peer, theirs), fmt.Sprintf("%.2f× as fast", ratio), fmt.Sprintf("at least %g×", factor), ratio >= factor}
}

// asLong returns a row whose target is to take at most factor times as long as the other run.
func asLong(work string, ours cost, other string, theirs cost, factor float64) row {
	ratio := ours.ratioTo(theirs)
	return row{work, fmt.Sprintf("%v; %s %v", ours, other, theirs), fmt.Sprintf("%.2f× the time", ratio), fmt.Sprintf("at most %g×", factor), ratio <= factor}
}

// withTarget returns the row with one more measurement and target, which must hold too.
func (r row) withTarget(measured, target string, holds bool) row {
	return row{r.work, r.measured + "; " + measured, r.ratio, r.target + "; " + target, r.holds && holds}
}

func unchangedOutput(l *lab) ([]row, error) {
	f, err := l.sharedFleet(1000)
	if err != nil {
		return nil, err
	}
	out := l.path("output-1000")
	write := l.keelson("write", "render", f.configs(), "--out", out)
	check := l.keelson("check", "check", f.configs(), "--out", out)
	if _, err := write.run(); err != nil {
		return nil, err
	}
	before, err := takeSnapshot(out)
	if err != nil {
		return nil, err
	}
	costs, err := race(l.runs, l.keelson("render", "render", f.configs()).run, write.run, check.run)
	if err != nil {
		return nil, err
	}
	touched, err := before.touched(out)
	var rows []row
	for i, work := range []string{"`render --out` of 1,000 apps, nothing changed", "`check --out` of the same"} {
		r := asLong(work, costs[i+1], "to stdout", costs[0], 1.5)
		rows = append(rows, r.withTarget(fmt.Sprintf("%d files touched", touched), "none touched", touched == 0))
	}
	return rows, err
}

func tenfoldFleet(l *lab) ([]row, error) {
	var toStdout, toFolder []func() (cost, error)
	for _, apps := range []int{1000, 10_000} {
		f, err := l.sharedFleet(apps)
		if err != nil {
			return nil, err
		}
		out := l.path(fmt.Sprintf("scale-%d", apps))
		write := l.keelson("write", "render", f.configs(), "--out", out)
		if _, err := write.run(); err != nil {
			return nil, err
		}
		toStdout = append(toStdout, l.keelson("render", "render", f.configs()).run)
		toFolder = append(toFolder, write.run)
	}
	costs, err := race(l.runs, append(toStdout, toFolder...)...)
	if err != nil {
		return nil, err
	}
	var rows []row
	for i, work := range []string{"`render` of 10,000 apps to stdout", "`render --out` of 10,000 apps, nothing changed"} {
		small, large := costs[2*i], costs[2*i+1]
		megabytes := large.peakBytes / 1e6
		r := asLong(work, large, "1,000 apps", small, 12)
		rows = append(rows, r.withTarget(fmt.Sprintf("peak %d MB", megabytes), "under 1 GB", megabytes > 0 && megabytes < 1000))
	}
	return rows, sameWorkloads(10_000*objectsPerApp, l.path("render.out")) // the larger fleet ran last
}
