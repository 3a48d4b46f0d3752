// Package cluster lists objects in a Kubernetes cluster, and never changes one.
// It uses client-go only to read the kubeconfig and log in, because client-go's
// typed clients would double the size of the command.
package cluster

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/keelson-fn/keelson/pkg/internal/base/urls"
	"github.com/keelson-fn/keelson/pkg/internal/remote"
)

// Client reads one cluster. It is safe for concurrent use, and is meant to last for one run.
type Client struct {
	// InCluster is set if the kubeconfig lacks the requested context, so the client reads the cluster that the process runs in.
	InCluster bool

	server *url.URL
	http   *http.Client
	policy remote.Policy
}

// client-go writes to stderr through klog's global logger, and offers no other.
var silenceKlog = sync.OnceFunc(func() { klog.SetSlogLogger(slog.New(slog.DiscardHandler)) })

// Connect returns a client for the named context of a kubeconfig file. It never falls
// back to the current context. An empty kubeconfig means $KUBECONFIG, or else
// ~/.kube/config. If the context is missing, a process in a pod uses its service
// account. Nothing is sent until the first List.
func Connect(kubeconfig, context string) (*Client, error) {
	return connect(kubeconfig, context, rest.InClusterConfig, remote.DefaultPolicy())
}

func connect(kubeconfig, context string, podConfig func() (*rest.Config, error), policy remote.Policy) (*Client, error) {
	silenceKlog()
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	rules.MigrationRules = nil // The default migration rules write to ~/.kube.
	file, err := rules.Load()
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	// client-go takes an empty name for the current context.
	if _, ok := file.Contexts[context]; !ok || context == "" {
		missing := missingContextError(context, slices.Sorted(maps.Keys(file.Contexts)), rules.GetLoadingPrecedence())
		config, err := podConfig()
		if errors.Is(err, rest.ErrNotInCluster) {
			return nil, missing
		}
		if err != nil {
			return nil, fmt.Errorf("%w; or mount the pod's service account token (%w)", missing, err)
		}
		client, err := newClient(config, policy)
		if err != nil {
			return nil, fmt.Errorf("use the pod's service account: %w", err)
		}
		client.InCluster = true
		return client, nil
	}
	var client *Client
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, context, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		err = errors.New("it leads to no server") // client-go's message suggests a variable that is not read.
	} else if err == nil {
		client, err = newClient(config, policy)
	}
	if err != nil {
		return nil, fmt.Errorf("the kubeconfig's context %q: %w; correct it, and try it with kubectl --context %s get --raw /version",
			context, urls.RedactError(err), context)
	}
	return client, nil
}

func missingContextError(context string, contexts, files []string) error {
	has := "it has none"
	if len(contexts) > 0 {
		has = "it has " + strings.Join(contexts, ", ")
	}
	return fmt.Errorf("the kubeconfig (%s) has no context %q; %s. Name a context like the account, or set accounts.<account>.context in the Platform",
		strings.Join(files, ", "), context, has)
}

func newClient(config *rest.Config, policy remote.Policy) (*Client, error) {
	if config.AuthProvider != nil {
		return nil, fmt.Errorf("its auth-provider %s is not supported, only an exec plugin, a certificate or a token", config.AuthProvider.Name)
	}
	if plugin := config.ExecProvider; plugin != nil {
		plugin.StdinUnavailable = true
		plugin.StdinUnavailableMessage = "keelson never prompts"
	}
	config.UserAgent = "keelson"
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil && strings.ContainsAny(config.Host, "@?") {
		return nil, errors.New("its server is not a valid URL") // The parser's error would quote parts of the login or query.
	}
	if err != nil {
		return nil, err
	}
	connections := policy.Connections()
	if connections.TLSClientConfig, err = rest.TLSConfigFor(config); err != nil {
		return nil, err
	}
	if config.Proxy != nil {
		connections.Proxy = config.Proxy
	}
	transport, err := rest.HTTPWrappersForConfig(config, remote.NewTransport(policy, connections))
	if err != nil {
		return nil, err
	}
	return &Client{server: server, policy: policy, http: &http.Client{
		Transport: transport,
		// The wrappers would send the token to wherever a redirect points.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}
