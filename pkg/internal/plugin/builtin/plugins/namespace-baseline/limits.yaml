{{- define "amounts" }}{{ $set := dict }}
{{- range $name, $amount := . }}{{ if ne (toJSON $amount) "null" }}{{ $_ := set $set $name (toString $amount) }}{{ end }}{{ end }}
{{- toJSON $set }}
{{- end }}
{{- range .Values.namespaces | default (list "") }}
{{- if $.Values.quota }}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: baseline
  {{ with . }}namespace: {{ quote . }}{{ end }}
spec:
  hard: {{ template "amounts" $.Values.quota }}
{{- end }}
{{- if or $.Values.defaultRequests $.Values.defaultLimits }}
---
apiVersion: v1
kind: LimitRange
metadata:
  name: baseline
  {{ with . }}namespace: {{ quote . }}{{ end }}
spec:
  limits:
  - type: Container
    {{ with $.Values.defaultRequests }}defaultRequest: {{ template "amounts" . }}{{ end }}
    {{ with $.Values.defaultLimits }}default: {{ template "amounts" . }}{{ end }}
{{- end }}
{{- end }}
