metadata:
  name: namespace-baseline
  version: 1.0.0
  description: A quota, default limits and a default-deny network policy for namespaces
spec:
  cluster:
    values:
      # They must exist. With none, it is the environment's namespace.
      namespaces: []
      # A ResourceQuota's hard limits. null takes one away, or all.
      quota:
        requests.cpu: "8"
        requests.memory: 16Gi
        limits.memory: 32Gi
        pods: "100"
      # For containers that state none, which the quota would refuse.
      defaultRequests: {cpu: 100m, memory: 128Mi}
      defaultLimits: {memory: 512Mi}
      networkPolicy:
        enabled: true
        # DNS is always let out.
        denyEgress: true
        allowSameNamespace: true
        # Other namespaces, by name, such as the ingress controller's.
        allowFrom: []
        allowTo: []
    kubernetes:
      manifests:
      - source: {path: limits.yaml}
      - source: {path: network.yaml}
