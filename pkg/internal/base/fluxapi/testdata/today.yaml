apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: shop}
spec:
  interval: 1m
  url: ssh://git@git.example/acme/shop.git
  ref: {tag: v1}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: shop}
spec: {interval: 1m, url: "oci://registry.example/shop"}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: shop}
spec: {url: "https://charts.example", accessFrom: {namespaceSelectors: []}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata: {name: shop}
spec: {interval: 1m, chart: shop, sourceRef: {kind: HelmRepository, name: shop}, valuesFiles: [a.yaml]}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: Bucket
metadata: {name: shop}
spec: {interval: 1m, bucketName: shop, endpoint: s3.example}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop, namespace: apps}
spec:
  interval: 1m
  prune: true
  serviceAccountName: deployer
  sourceRef: {apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, name: shop}
  dependsOn: [{name: first}, {name: second}]
  healthChecks:
  - {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, name: shop}
  - {apiVersion: apps/v1, kind: Deployment, name: shop}
  patches:
  - {patch: existing}
  - patch: |
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: shop
      data:
        debug: "on"
        old: null
  - target: {group: helm.toolkit.fluxcd.io, version: v2beta1, kind: HelmRelease}
    patch: |
      - op: add
        path: /spec/suspend
        value: true
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec:
  interval: 1m
  chart:
    spec: {chart: shop, sourceRef: {kind: GitRepository, name: shop}, valuesFiles: [a.yaml, b.yaml]}
  values: {valuesFile: mine, validation: mine}
  postRenderers:
  - kustomize: {images: [{name: shop}]}
  - kustomize:
      patches: [{target: {kind: Service}, patch: "- op: remove\n  path: /spec/type\n"}]
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Provider
metadata: {name: shop}
spec: {type: slack, channel: shop}
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Alert
metadata: {name: shop}
spec: {providerRef: {name: shop}, eventSources: [{kind: Kustomization, name: shop}]}
---
apiVersion: notification.toolkit.fluxcd.io/v1
kind: Receiver
metadata: {name: shop}
spec:
  type: github
  secretRef: {name: hook}
  resources: [{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, name: shop}]
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImageRepository
metadata: {name: shop}
spec: {interval: 1m, image: registry.example/shop}
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImagePolicy
metadata: {name: shop}
spec: {imageRepositoryRef: {name: shop}, policy: {semver: {range: 1.x}}}
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImageUpdateAutomation
metadata: {name: shop}
spec:
  interval: 1m
  sourceRef: {kind: GitRepository, name: shop}
  git: {commit: {author: {email: flux@shop.example}, messageTemplate: "Images .Updated {{ .Values.Updated }}"}}
