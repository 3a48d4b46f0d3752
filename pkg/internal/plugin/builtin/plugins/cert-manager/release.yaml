{{- /*
Flux tries all of a Kustomization before it applies any, so a ClusterIssuer beside
this release would hold back its own CRD for ever. Helm does the same with a chart,
except for hooks. So the issuer is a hook, after the chart's check of its webhook,
which has weight 1.
*/ -}}
{{- define "issuer" -}}
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata:
  name: {{ quote .name }}
  annotations:
    helm.sh/hook: post-install,post-upgrade
    helm.sh/hook-weight: "10"
spec:
{{- if .spec }} {{ toJSON .spec }}
{{- else if .email }}
  acme:
    email: {{ quote .email }}
    server: {{ quote .server }}
    privateKeySecretRef: {name: {{ printf "%s-acme-account" .name | quote }}}
    solvers:
    - http01:
        ingress: { {{- with .ingressClass }}ingressClassName: {{ quote . }}{{ end -}} }
{{- else }}
  selfSigned: {}
{{- end }}
{{ end }}
{{- $objects := .Values.chart.extraObjects | default list }}
{{- if .Values.issuer.enabled }}{{ $objects = append $objects (execTemplate "issuer" .Values.issuer) }}{{ end -}}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote .Values.namespace }}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: cert-manager
  namespace: {{ quote .Values.namespace }}
spec:
  interval: 1h
  url: {{ quote .Values.repository }}
  {{ if hasPrefix "oci://" .Values.repository }}type: oci{{ end }}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: cert-manager
  namespace: {{ quote .Values.namespace }}
spec:
  interval: 10m
  chart:
    spec:
      chart: cert-manager
      version: {{ quote .Values.version }}
      sourceRef: {kind: HelmRepository, name: cert-manager}
  {{- /* A client that lasts the whole install would not know the new CRD in the hook. */}}
  persistentClient: false
  install: {remediation: {retries: 3}}
  upgrade: {remediation: {retries: 3}}
  values:
    extraObjects: {{ toJSON $objects }}
    {{- range $key, $value := omit .Values.chart "extraObjects" }}
    {{ quote $key }}: {{ toJSON $value }}
    {{- end }}
