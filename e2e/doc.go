// Package e2e tests the built programs under real kpt, kustomize, sops and Flux.
// It is a module of its own, so that `go test ./...` at the root needs only Go
// and git.
//
// TestFlux starts etcd, kube-apiserver, source-controller and kustomize-controller
// on loopback. No kubelet runs, so the test sets the status of Deployments and
// Jobs; and no helm-controller, so no chart is installed. To play one story:
//
//	go test -run TestFlux/failed-job .
//
// Run it with `make e2e`. A test skips when its program is not on PATH, or fails
// when KEELSON_REQUIRE_TOOLS is set; .ci/install-tools installs them all. A test
// of the corpus skips whenever KEELSON_CORPUS is unset.
package e2e
