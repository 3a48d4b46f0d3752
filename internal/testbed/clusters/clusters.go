// Package clusters has fake Kubernetes clusters on loopback, for tests. It is apart from
// testbed so that the e2e module, which has real ones, need not link its libraries.
package clusters

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Server is a fake Kubernetes API server with one cluster for each account, below the
// path /ACCOUNT. It answers only the lists that keelson observe asks for. No controller
// runs, so an object has the status that the test gives it.
type Server struct {
	*httptest.Server
	// Kubeconfig is a file with a context for each account that a method has been called with.
	Kubeconfig string

	mu       sync.Mutex
	accounts map[string]*cluster
}

type cluster struct {
	down    bool
	objects []*yaml.RNode
	// jobConditions has the condition of each Job that has finished, by jobKey.
	jobConditions map[string]condition
}

type condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// listedKinds has the kind of object that is listed at each path.
var listedKinds = map[string]string{
	"batch/v1/jobs": "Job",
	"kustomize.toolkit.fluxcd.io/v1/kustomizations": "Kustomization",
	"source.toolkit.fluxcd.io/v1/gitrepositories":   "GitRepository",
	"helm.toolkit.fluxcd.io/v2/helmreleases":        "HelmRelease",
}

// Start starts a server that has no accounts yet, and writes its kubeconfig to the given file. Close stops it.
func Start(kubeconfig string) (*Server, error) {
	c := &Server{Kubeconfig: kubeconfig, accounts: map[string]*cluster{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{account}/apis/{resource...}", c.list)
	c.Server = httptest.NewServer(mux)
	if err := c.writeKubeconfig(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Apply makes the account's cluster hold what Flux would apply from a rendered output folder: the
// Kustomizations in clusters/ACCOUNT, and the objects at their paths. Flux's objects are Ready.
// A Job that the cluster already had keeps its status, and a new Job is running.
func (c *Server) Apply(account, output string) error {
	kustomizations, err := readObjects(filepath.Join(output, "clusters", account))
	if err != nil {
		return err
	}
	objects := slices.Clone(kustomizations)
	for _, kustomization := range kustomizations {
		path, err := kustomization.GetString("spec.path")
		if err != nil {
			return err
		}
		applied, err := readObjects(filepath.Join(output, path))
		if err != nil {
			return err
		}
		objects = append(objects, applied...)
	}
	return c.change(account, func(state *cluster) {
		kept := map[string]condition{}
		for _, key := range jobKeys(objects) {
			if finished, ok := state.jobConditions[key]; ok {
				kept[key] = finished
			}
		}
		state.objects = objects
		state.jobConditions = kept
	})
}

// CompleteJobs lets the account's running Jobs succeed. It is an error if none is running.
func (c *Server) CompleteJobs(account string) error {
	return c.finishJobs(account, condition{Type: "Complete", Status: "True"})
}

// FailJobs lets the account's running Jobs fail. It is an error if none is running.
func (c *Server) FailJobs(account string) error {
	return c.finishJobs(account, condition{
		Type: "Failed", Status: "True", Reason: "BackoffLimitExceeded", Message: "Job has reached the specified backoff limit",
	})
}

// SetDown makes the account's cluster answer every request with 503, or work again.
func (c *Server) SetDown(account string, down bool) error {
	return c.change(account, func(state *cluster) { state.down = down })
}

func (c *Server) finishJobs(account string, result condition) error {
	finished := 0
	err := c.change(account, func(state *cluster) {
		for _, key := range jobKeys(state.objects) {
			if _, ok := state.jobConditions[key]; !ok {
				state.jobConditions[key] = result
				finished++
			}
		}
	})
	if err == nil && finished == 0 {
		return fmt.Errorf("no Job is running in the account %s", account)
	}
	return err
}

// change edits the account's cluster, which it creates on first use.
func (c *Server) change(account string, edit func(*cluster)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.accounts[account] == nil {
		c.accounts[account] = &cluster{jobConditions: map[string]condition{}}
	}
	edit(c.accounts[account])
	return c.writeKubeconfig()
}

func (c *Server) writeKubeconfig() error {
	var clusters, contexts string
	for _, account := range slices.Sorted(maps.Keys(c.accounts)) {
		clusters += fmt.Sprintf("- {name: %q, cluster: {server: %q}}\n", account, c.URL+"/"+account)
		contexts += fmt.Sprintf("- {name: %[1]q, context: {cluster: %[1]q}}\n", account)
	}
	return os.WriteFile(c.Kubeconfig, []byte("apiVersion: v1\nkind: Config\nclusters:\n"+clusters+"contexts:\n"+contexts), 0o600)
}

func (c *Server) list(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	state := c.accounts[r.PathValue("account")]
	kind := listedKinds[r.PathValue("resource")]
	if state == nil || kind == "" {
		http.NotFound(w, r)
		return
	}
	if state.down {
		w.Header().Set("Retry-After", "0")
		http.Error(w, "down", http.StatusServiceUnavailable)
		return
	}
	selector, err := labels.Parse(r.URL.Query().Get("labelSelector"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	items := []map[string]any{}
	for _, object := range state.objects {
		if object.GetKind() != kind || !selector.Matches(labels.Set(object.GetLabels())) {
			continue
		}
		item, err := object.Map()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		item["status"] = map[string]any{"conditions": state.conditions(object)}
		items = append(items, item)
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"kind": kind + "List", "items": items})
}

func (c *cluster) conditions(object *yaml.RNode) []condition {
	if object.GetKind() != "Job" {
		return []condition{{Type: "Ready", Status: "True", Reason: "ReconciliationSucceeded"}}
	}
	if finished, ok := c.jobConditions[jobKey(object)]; ok {
		return []condition{finished}
	}
	return nil
}

func jobKey(job *yaml.RNode) string { return job.GetNamespace() + "/" + job.GetName() }

func jobKeys(objects []*yaml.RNode) (keys []string) {
	for _, object := range objects {
		if object.GetKind() == "Job" {
			keys = append(keys, jobKey(object))
		}
	}
	return keys
}

// readObjects returns the objects in a folder's YAML files. A kustomization.yaml has no name, and is left out.
func readObjects(folder string) ([]*yaml.RNode, error) {
	documents, err := kio.LocalPackageReader{PackagePath: folder, OmitReaderAnnotations: true}.Read()
	return slices.DeleteFunc(documents, func(document *yaml.RNode) bool { return document.GetName() == "" }), err
}
