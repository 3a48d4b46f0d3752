apiVersion: source.toolkit.fluxcd.io/v1beta1
kind: GitRepository
metadata: {name: shop}
spec:
  interval: 1m
  url: git@git.example:acme/shop.git
  gitImplementation: libgit2
  accessFrom: {namespaceSelectors: []}
  ref: {tag: v1}
---
apiVersion: source.toolkit.fluxcd.io/v1beta2
kind: OCIRepository
metadata: {name: shop}
spec: {interval: 1m, url: "oci://registry.example/shop"}
---
apiVersion: source.toolkit.fluxcd.io/v1alpha1
kind: HelmRepository
metadata: {name: shop}
spec: {url: "https://charts.example", accessFrom: {namespaceSelectors: []}}
---
apiVersion: source.toolkit.fluxcd.io/v1beta2
kind: HelmChart
metadata: {name: shop}
spec: {interval: 1m, chart: shop, sourceRef: {kind: HelmRepository, name: shop}, valuesFile: a.yaml}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: Bucket
metadata: {name: shop}
spec: {interval: 1m, bucketName: shop, endpoint: s3.example, accessFrom: {namespaceSelectors: []}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1beta1
kind: Kustomization
metadata: {name: shop, namespace: apps}
spec:
  interval: 1m
  prune: true
  validation: client
  serviceAccount: {name: deployer, namespace: apps}
  sourceRef: {apiVersion: source.toolkit.fluxcd.io/v1beta1, kind: GitRepository, name: shop}
  dependsOn: [first, {name: second}]
  healthChecks:
  - {apiVersion: helm.toolkit.fluxcd.io/v2beta1, kind: HelmRelease, name: shop}
  - {apiVersion: apps/v1, kind: Deployment, name: shop}
  patchesJson6902:
  - target: {group: helm.toolkit.fluxcd.io, version: v2beta1, kind: HelmRelease}
    patch: [{op: add, path: /spec/suspend, value: on}]
  patchesStrategicMerge:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: shop}, data: {debug: "on", old: null}}
  patches:
  - {patch: existing}
---
apiVersion: helm.toolkit.fluxcd.io/v2beta1
kind: HelmRelease
metadata: {name: shop}
spec:
  interval: 1m
  chart:
    spec: {chart: shop, sourceRef: {kind: GitRepository, name: shop}, valuesFiles: [b.yaml], valuesFile: a.yaml}
  values: {valuesFile: mine, validation: mine}
  postRenderers:
  - kustomize: {patchesStrategicMerge: [], images: [{name: shop}]}
  - kustomize:
      patchesJson6902: [{target: {kind: Service}, patch: [{op: remove, path: /spec/type}]}]
---
apiVersion: notification.toolkit.fluxcd.io/v1beta1
kind: Provider
metadata: {name: shop}
spec: {type: slack, channel: shop}
---
apiVersion: notification.toolkit.fluxcd.io/v1beta2
kind: Alert
metadata: {name: shop}
spec: {providerRef: {name: shop}, eventSources: [{kind: Kustomization, name: shop}]}
---
apiVersion: notification.toolkit.fluxcd.io/v1beta1
kind: Receiver
metadata: {name: shop}
spec:
  type: github
  secretRef: {name: hook}
  resources: [{apiVersion: source.toolkit.fluxcd.io/v1beta2, kind: GitRepository, name: shop}]
---
apiVersion: image.toolkit.fluxcd.io/v1alpha2
kind: ImageRepository
metadata: {name: shop}
spec: {interval: 1m, image: registry.example/shop}
---
apiVersion: image.toolkit.fluxcd.io/v1beta2
kind: ImagePolicy
metadata: {name: shop}
spec: {imageRepositoryRef: {name: shop}, policy: {semver: {range: 1.x}}}
---
apiVersion: image.toolkit.fluxcd.io/v1beta1
kind: ImageUpdateAutomation
metadata: {name: shop}
spec:
  interval: 1m
  sourceRef: {kind: GitRepository, name: shop}
  git: {commit: {author: {email: flux@shop.example}, messageTemplate: "Images .Updated {{ .Values.Updated }}"}}
