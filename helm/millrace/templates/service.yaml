apiVersion: v1
kind: Service
metadata:
  {{- include "millrace.metadata" (dict "root" .) | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "millrace.selectorLabels" . | nindent 4 }}
  ports:
    - name: rest
      port: {{ .Values.service.port }}
      targetPort: rest
