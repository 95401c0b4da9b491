{{- $expected := dict }}
{{- range (include "millrace.connectors" . | fromJson).files }}
{{- $_ := set $expected .name (.state | default "") }}
{{- end }}
apiVersion: v1
kind: Pod
metadata:
  {{- include "millrace.metadata" (dict "root" . "suffix" "-test" "labels" (dict "app.kubernetes.io/component" "test")) | nindent 2 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  {{- include "millrace.podSpec" . | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: test
      {{- include "millrace.image" . | nindent 6 }}
      command:
        - node
        - --input-type=module
        - --eval
        - |
          {{- .Files.Get "files/test.js" | nindent 10 }}
      env:
        - name: WORKERS
          value: http://{{ include "millrace.fullname" . }}:{{ .Values.service.port }}
        - name: DECLARED
          # Kubernetes would expand $(NAME) in a connector's name.
          value: {{ toJson $expected | replace "$" "$$" | quote }}
        {{- if .Values.rest.auth.enabled }}
        - name: REST_USER
          value: {{ .Values.rest.auth.username | quote }}
        - name: REST_PASSWORD
          valueFrom: {{- include "millrace.restPassword" . | nindent 12 }}
        {{- end }}
      securityContext: {{- toYaml .Values.securityContext | nindent 8 }}
      resources:
        requests: { cpu: 10m, memory: 64Mi }
        limits: { memory: 128Mi }
