{{- with .Values.rest.auth }}
{{- if and .enabled (not .existingSecret) }}
{{- $stored := lookup "v1" "Secret" $.Release.Namespace (include "millrace.fullname" $) | dig "data" dict | values }}
apiVersion: v1
kind: Secret
metadata: {{- include "millrace.metadata" (dict "root" $) | nindent 2 }}
data:
  {{ quote .passwordKey }}: {{ first $stored | default (randAlphaNum 32 | b64enc) | quote }}
{{- end }}
{{- end }}
