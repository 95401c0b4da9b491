{{- if .Values.monitoring.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "millrace.metadata" (dict "root" . "labels" .Values.monitoring.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "millrace.releaseLabels" . | nindent 6 }}
  endpoints:
    - port: rest
      path: /metrics
      interval: {{ .Values.monitoring.serviceMonitor.interval }}
{{- end }}
