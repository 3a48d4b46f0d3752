package e2e

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

// apiClient speaks to the API server as its administrator, with none of the code
// under test. It names an object by its id.
type apiClient struct {
	server, token string
	http          *http.Client
}

var (
	errNotFound = errors.New("not found")
	errConflict = errors.New("conflict")
)

// apiRoots has the kinds that are not in the core group.
var apiRoots = map[string]string{
	"Deployment":               "/apis/apps/v1",
	"Job":                      "/apis/batch/v1",
	"Ingress":                  "/apis/networking.k8s.io/v1",
	"HorizontalPodAutoscaler":  "/apis/autoscaling/v2",
	"PodDisruptionBudget":      "/apis/policy/v1",
	"Role":                     "/apis/rbac.authorization.k8s.io/v1",
	"RoleBinding":              "/apis/rbac.authorization.k8s.io/v1",
	"ClusterRole":              "/apis/rbac.authorization.k8s.io/v1",
	"ClusterRoleBinding":       "/apis/rbac.authorization.k8s.io/v1",
	"CustomResourceDefinition": "/apis/apiextensions.k8s.io/v1",
	"GitRepository":            "/apis/source.toolkit.fluxcd.io/v1",
	"HelmRepository":           "/apis/source.toolkit.fluxcd.io/v1",
	"OCIRepository":            "/apis/source.toolkit.fluxcd.io/v1",
	"HelmChart":                "/apis/source.toolkit.fluxcd.io/v1",
	"HelmRelease":              "/apis/helm.toolkit.fluxcd.io/v2",
	"NetworkPolicy":            "/apis/networking.k8s.io/v1",
	"Kustomization":            "/apis/kustomize.toolkit.fluxcd.io/v1",
}

// apiPath returns the address of an id. With an empty name it is that of a list.
func apiPath(id string) string {
	parts := strings.Split(id, "/")
	path, ok := apiRoots[parts[0]]
	if !ok {
		path = "/api/v1"
	}
	if len(parts) == 3 {
		path += "/namespaces/" + parts[1]
	}
	resource := strings.NewReplacer("torys", "tories", "policys", "policies", "sss", "sses").Replace(strings.ToLower(parts[0]) + "s")
	return strings.TrimSuffix(path+"/"+resource+"/"+parts[len(parts)-1], "/")
}

func newAPIClient(server, token string, authority []byte) *apiClient {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(authority)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	return &apiClient{server, token, &http.Client{Transport: transport, Timeout: time.Minute}}
}

func (c *apiClient) send(ctx context.Context, method, path, contentType, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.server+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", contentType)
	reply, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	switch {
	case reply.StatusCode == http.StatusNotFound:
		err = errNotFound
	case reply.StatusCode == http.StatusConflict:
		err = errConflict
	case reply.StatusCode >= http.StatusMultipleChoices:
		err = errors.New(reply.Status)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w: %s", method, path, err, data)
	}
	return data, nil
}

// list takes KIND/ or KIND/NAMESPACE/.
func (c *apiClient) list(ctx context.Context, prefix string) ([]object, error) {
	data, err := c.send(ctx, "GET", apiPath(prefix), "", "")
	if err != nil {
		return nil, err
	}
	var list struct{ Items []object }
	err = json.Unmarshal(data, &list)
	for _, o := range list.Items {
		o["kind"], _, _ = strings.Cut(prefix, "/")
	}
	return list.Items, err
}

// get returns nil for an object that is gone. So is a Namespace that has been
// deleted, although nothing here will finish that.
func (c *apiClient) get(t *testing.T, id string) object {
	t.Helper()
	data, err := c.send(t.Context(), "GET", apiPath(id), "", "")
	if errors.Is(err, errNotFound) {
		return nil
	}
	must(t, err)
	o := parseObject(t, string(data))
	if o["kind"] == "Namespace" && o.get("metadata", "deletionTimestamp") != nil {
		return nil
	}
	return o
}

// The flux command writes under this name, and the controllers leave its fields alone.
const asFlux = "?fieldManager=flux-client-side-apply"

func (c *apiClient) apply(t *testing.T, stream string) {
	t.Helper()
	all := documents(t, stream)
	// Namespaces go first, since the other objects may be in them.
	for _, namespaces := range []bool{true, false} {
		for id, text := range all {
			if strings.HasPrefix(id, "Namespace/") == namespaces {
				_, err := c.send(t.Context(), "PATCH", apiPath(id)+asFlux+"&force=true", "application/apply-patch+yaml", text)
				must(t, err)
			}
		}
	}
}

func (c *apiClient) patch(t *testing.T, id, patch string) {
	t.Helper()
	_, err := c.send(t.Context(), "PATCH", apiPath(id)+asFlux, "application/merge-patch+json", patch)
	must(t, err)
}

// dryRun has the server validate and admit an object, strictly, without storing it.
func (c *apiClient) dryRun(t *testing.T, id, text string) error {
	t.Helper()
	list := id[:strings.LastIndex(id, "/")+1]
	_, err := c.send(t.Context(), "POST", apiPath(list)+"?dryRun=All&fieldValidation=Strict", "application/yaml", text)
	return err
}

// accepts expects every object of a stream to pass a dry run. It makes their namespaces.
func (c *apiClient) accepts(t *testing.T, stream string) {
	t.Helper()
	texts := documents(t, stream)
	if len(texts) == 0 {
		t.Fatal("there are no objects")
	}
	for id, text := range texts {
		if namespace := parseObject(t, text).text("metadata", "namespace"); namespace != "" {
			c.apply(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}")
		}
		if err := c.dryRun(t, id, text); err != nil {
			t.Errorf("%s: %v", id, err)
		}
	}
}
