{{- if .Values.monitoring.prometheusRule.enabled }}
{{- /* The operator names a job after its Service. */}}
{{- $selector := printf "job=%q, namespace=%q" (include "millrace.fullname" .) .Release.Namespace }}
{{- $rules := .Files.Get "files/alerts.yaml" | replace `job="millrace"` $selector | fromYaml }}
{{- range (first $rules.groups).rules }}
{{- if .alert }}
{{- $_ := mergeOverwrite .labels ($.Values.monitoring.prometheusRule.alertLabels | default dict) }}
{{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "millrace.metadata" (dict "root" . "labels" .Values.monitoring.labels) | nindent 2 }}
spec: {{- toYaml $rules | nindent 2 }}
{{- end }}
