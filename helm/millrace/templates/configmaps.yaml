apiVersion: v1
kind: ConfigMap
metadata: {{- include "millrace.metadata" (dict "root" .) | nindent 2 }}
data:
  worker.properties: {{- include "millrace.properties" . | toYaml | nindent 4 }}
---
# Workers follow this one as it changes, so it is no part of the checksum that restarts them.
apiVersion: v1
kind: ConfigMap
metadata: {{- include "millrace.metadata" (dict "root" . "suffix" "-files") | nindent 2 }}
{{- with (include "millrace.connectors" . | fromJson).files }}
data:
  {{- range $file, $connector := . }}
  {{ quote $file }}: {{- toPrettyJson $connector | toYaml | nindent 4 }}
  {{- end }}
{{- end }}
