metadata:
  name: cert-manager
  version: 1.0.0
  description: cert-manager from its Helm chart, with a ClusterIssuer
spec:
  cluster:
    values:
      namespace: cert-manager
      repository: https://charts.jetstack.io
      version: v1.19.4
      issuer:
        enabled: true
        name: default
        # With an email it is an ACME issuer, and without one it is self-signed.
        email: ""
        server: https://acme-v02.api.letsencrypt.org/directory
        # For HTTP-01 challenges. With none, it is the cluster's default class.
        ingressClass: ""
        # A whole ClusterIssuer spec, in place of the three above.
        spec: {}
      # The chart's own values.
      chart:
        crds: {enabled: true, keep: true}
        extraObjects: []
    kubernetes:
      manifests:
      - source: {path: release.yaml}
