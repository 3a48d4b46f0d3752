{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- range .Values.namespaces | default (list "") }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default-deny
  {{ with . }}namespace: {{ quote . }}{{ end }}
spec:
  podSelector: {}
  policyTypes: [Ingress{{ if $policy.denyEgress }}, Egress{{ end }}]
  {{- if or $policy.allowSameNamespace $policy.allowFrom }}
  ingress:
  - from:
    {{- if $policy.allowSameNamespace }}
    - podSelector: {}
    {{- end }}
    {{- range $policy.allowFrom }}
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ quote . }}}}
    {{- end }}
  {{- end }}
  {{- if $policy.denyEgress }}
  egress:
  {{- /* To anywhere, as a node's own DNS cache is no pod; OpenShift's server is on 5353. */}}
  - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
  - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-dns}}}]
    ports: [{port: 5353, protocol: UDP}, {port: 5353, protocol: TCP}]
  {{- if $policy.allowSameNamespace }}
  - to: [{podSelector: {}}]
  {{- end }}
  {{- range $policy.allowTo }}
  - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ quote . }}}}}]
  {{- end }}
  {{- end }}
{{- end }}
{{- end }}
