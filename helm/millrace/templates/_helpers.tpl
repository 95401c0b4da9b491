{{/* Short enough that every suffix fits in 63 characters. */}}
{{- define "millrace.fullname" -}}
{{- $made := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) }}
{{- .Values.fullnameOverride | default $made | replace "." "-" | trunc 53 | trimSuffix "-" }}
{{- end }}

{{- define "millrace.releaseLabels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Workers only, and not the test pod. */}}
{{- define "millrace.selectorLabels" -}}
{{ include "millrace.releaseLabels" . }}
app.kubernetes.io/component: worker
{{- end }}

{{/* Takes the root, and may take a suffix for the name and more labels. */}}
{{- define "millrace.metadata" -}}
{{- $root := .root -}}
name: {{ include "millrace.fullname" $root }}{{ .suffix | default "" }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "millrace.releaseLabels" $root | nindent 2 }}
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
  helm.sh/chart: {{ printf "%s-%s" $root.Chart.Name $root.Chart.Version | replace "+" "_" }}
  {{- range $key, $value := .labels }}
  {{ $key | quote }}: {{ $value | quote }}
  {{- end }}
{{- end }}

{{- define "millrace.image" -}}
{{- with .Values.image }}
{{- $repository := required "Set image.repository to where you pushed the image. See docs/deploy.md" .repository }}
{{- $version := empty .digest | ternary (printf ":%v" (.tag | default $.Chart.AppVersion)) (printf "@%s" .digest) -}}
image: {{ print $repository $version | quote }}
imagePullPolicy: {{ .pullPolicy }}
{{- end }}
{{- end }}

{{/* What the workers and the test pod have in common. */}}
{{- define "millrace.podSpec" -}}
automountServiceAccountToken: false
# A Service named connect-... would otherwise add CONNECT_* variables.
enableServiceLinks: false
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets: {{- toYaml . | nindent 2 }}
{{- end }}
{{- range $key, $value := pick .Values "serviceAccountName" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- if $value }}
{{ $key }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{- define "millrace.restPassword" -}}
secretKeyRef:
  name: {{ .Values.rest.auth.existingSecret | default (include "millrace.fullname" .) | quote }}
  key: {{ .Values.rest.auth.passwordKey | quote }}
{{- end }}
